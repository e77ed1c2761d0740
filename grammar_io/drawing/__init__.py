"""Pictures: DOT sources, their SVG, and pages of them."""

"""Example grammars and the bundled English model."""

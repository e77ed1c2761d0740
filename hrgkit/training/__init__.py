"""From treebanks to grammars and models."""

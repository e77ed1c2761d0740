"""Every file format: grammars, treebanks, graphs, corpora and drawings."""

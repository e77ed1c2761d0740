"""The trained generator's search: a scorer proposes sentences, and the grammar must derive each with the graph."""

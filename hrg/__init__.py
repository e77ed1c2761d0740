"""The pure core: hypergraphs, grammars, extraction, scorer protocols, decoders and metrics."""

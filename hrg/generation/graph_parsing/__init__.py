"""Parsing a graph with a grammar alone, by a chart over subgraphs."""

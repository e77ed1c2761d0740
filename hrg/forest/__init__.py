"""Packed forests: all the derivations of a string, a graph or a pair, and what can be computed over them."""

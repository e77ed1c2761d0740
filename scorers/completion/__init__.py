"""Predicting what an MRS has beyond its DMRS: unexpressed arguments, shared variables and ICONS.

`context` gives the features of a parse, `frames` predicts unexpressed arguments, and `relations` individual constraints
and shared variables. `table` holds both models and their file, and `learning` trains them on a treebank.
"""

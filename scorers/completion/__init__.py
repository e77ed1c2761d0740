"""What a DMRS leaves out of its MRS, as a table that is learned from a treebank.

`context` describes a parse by names, `frames` gives predicates their unexpressed arguments, `relations` finds
individual constraints and shared variables, `table` holds both and their file, and `learning` fills them.
"""

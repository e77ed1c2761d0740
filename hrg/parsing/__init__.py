"""From a string to its graph.

Every decoder runs the same stages, each of which narrows what the next looks at:

1. `cky` fills a chart of trees.
2. `trees` reads a forest off it: the best tree alone, or all that score nearly as well.
3. `candidates` lists the rules that fit each step of the forest, and `arcs` keeps those that score well.
4. `search` adds the scores of predicates and roles, if the scorer gives any.

The result is again a forest (`decoded`), from which n-best lists and confidences are read.
"""

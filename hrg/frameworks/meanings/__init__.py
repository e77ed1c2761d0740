"""Views of the English Resource Grammar's graphs: phrases, propositions, DM dependencies, scopes and logic.

Each is read off a graph and its sentence, so it serves gold graphs as it does parses.
"""

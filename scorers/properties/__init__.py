"""What the lexicon and a predicate's place in the graph say of its properties and its constant.

A network reads properties off a span of text. It sees neither the graph nor the lexicon, so it cannot know that
*news* is a mass noun, or that *read* after a singular subject is past. This package's table does.
"""

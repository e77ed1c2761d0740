"""A grammar compiled to arrays, and the look-up of words in them."""

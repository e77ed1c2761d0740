"""The true code: a description of a text from which the text can be rebuilt, with everything paid for."""

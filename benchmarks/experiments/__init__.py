"""The experiments of Chen, Sun and Wan (2018), and the description length of their grammars."""

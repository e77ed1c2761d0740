"""Count-based and neural scorers, plug-in lookup, model folders and training."""

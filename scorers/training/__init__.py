"""Training the neural scorers. Only modules of this package import torch."""

"""Finding the mistakes in a hand-written grammar."""

"""The pure core of the construction grammar learner."""

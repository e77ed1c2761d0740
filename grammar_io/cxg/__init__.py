"""The files of the construction grammar learner."""

"""Measurements of speed, memory and accuracy. Run each with `python -m benchmarks.NAME`."""

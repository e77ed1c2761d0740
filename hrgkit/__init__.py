"""Whole jobs: what users import."""

"""The construction grammar learner's targets and figures. `python -m benchmarks.cxg_learner --help` lists them."""

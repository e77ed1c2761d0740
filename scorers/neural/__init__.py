"""The neural scorers. They need ONNX Runtime to run, never torch."""

"""The neural scorers. They need ONNX Runtime to run, never torch."""

import os

# ONNX Runtime reads this as it is imported. Without it, it stores a device id and reports its use to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

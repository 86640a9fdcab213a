"""From text to scores and word evidence, with ONNX Runtime alone."""

"""Training SmolLM2's adapter. It needs PyTorch, which nothing else here does: see docs/releasing.md."""

"""The engine's networks in PyTorch, for training."""

"""Training, fine-tuning and distillation. `run.py` has the sequence of a run."""

lazy from parser.training.api import distill, train

__all__ = ["distill", "train"]

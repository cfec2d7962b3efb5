"""Runs PyTorch code written for CUDA on Moore Threads GPUs."""

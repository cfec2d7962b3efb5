"""These tests run as CUDA code does after `import torchada`, on the simulated card."""

from support import load_simulator

load_simulator()

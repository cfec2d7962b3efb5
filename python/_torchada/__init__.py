"""The part of torchada that needs no torch. Start-up and the package both build on it."""

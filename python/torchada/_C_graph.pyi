"""Graph rotation."""

"""Building extensions."""

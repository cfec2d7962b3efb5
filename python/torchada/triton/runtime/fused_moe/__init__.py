"""Routing, look-up of launch settings, and the layer itself."""

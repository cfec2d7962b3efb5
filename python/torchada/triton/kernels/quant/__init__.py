"""Quantisation of activations."""

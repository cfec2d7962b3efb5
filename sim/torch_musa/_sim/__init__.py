"""The machinery of the simulation. The real torch_musa has none of these modules."""

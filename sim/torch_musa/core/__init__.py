"""The modules behind the names in torch.musa."""

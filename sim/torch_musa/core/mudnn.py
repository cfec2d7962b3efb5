"""torch.backends.mudnn."""

# One switch for convolutions, matrix products and attention. The CPU's kernels never round to TF32.
allow_tf32 = True

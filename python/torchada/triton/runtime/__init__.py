"""What runs around the kernels."""

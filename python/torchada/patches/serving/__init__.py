"""What serving frameworks depend on."""

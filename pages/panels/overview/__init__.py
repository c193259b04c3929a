"""What only Overview draws."""

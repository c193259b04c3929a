"""What only Sessions draws."""

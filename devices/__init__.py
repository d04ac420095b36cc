"""What hardware says and is told."""

"""What may never be shown."""

"""The admin port. Nothing on it works without a key."""

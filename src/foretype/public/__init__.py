"""The public port. A worker imports nothing that learns or stores, so it stays small and starts fast."""

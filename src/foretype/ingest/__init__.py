"""From users' files to rows for the store."""

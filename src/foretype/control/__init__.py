"""What the owner can do. The command line only parses, calls these, and prints."""

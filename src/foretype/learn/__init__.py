"""From what is stored to scored phrases."""

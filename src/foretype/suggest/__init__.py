"""From what a collection has published to one list, and the forms in which that list is sent."""

"""A project's inputs, systems, items and scores, and importing them."""

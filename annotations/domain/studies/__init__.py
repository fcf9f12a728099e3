"""A study from its draft to its close."""

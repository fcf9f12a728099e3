"""The calls, by topic. `annotations.api.urls` gives each view its path."""

"""Models that were trained to ask in a way of their own: the presets lopez, liu and yue."""

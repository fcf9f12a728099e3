"""Raters at work in a launched study."""

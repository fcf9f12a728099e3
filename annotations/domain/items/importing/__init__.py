"""Bringing users' files into a project: at once with `files`, or after a preview with `staging`."""

"""Researchers, their projects, and what each may do."""

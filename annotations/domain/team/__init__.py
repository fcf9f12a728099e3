"""A team of named annotators: their tasks, their progress, and adjudication."""

"""Background work, with its state and progress in the database."""

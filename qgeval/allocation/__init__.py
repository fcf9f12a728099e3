"""Who rates what, and when to stop. No database here."""

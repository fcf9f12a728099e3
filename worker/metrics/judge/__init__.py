"""A language model that answers a study's criteria as a rater would."""

"""What a model judge is asked, how its replies are read, and what asking will cost."""

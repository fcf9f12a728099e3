"""A model judge's choices and comparisons, beside the raters' and never among them."""

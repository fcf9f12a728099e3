"""The kinds of criterion. Each is one module here, and one template in `templates/rater/kinds`."""

name: Where do the questions go wrong?
items: items.csv
criteria: [error_spans, rewrite]

name: Which question is better?
items: items.csv
task: pairwise
criteria: [quality]

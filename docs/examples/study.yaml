name: Three ways of decoding
items: items.csv
scores: scores.csv
criteria: [fluency, relevance, answerability]
ratings_per_item: 3

name: Rated by colleagues
items: items.csv
criteria: [fluency, answerability]
recruiting:
  panel: team
  annotators: [Maria, Omar, Lena]

name: Two ways of writing a quiz
items: quiz.csv
protocol: multiple_choice

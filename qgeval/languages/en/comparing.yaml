# What raters read, in place of wording.yaml's texts or besides them, where a study compares.
all:
  title: Compare questions about short texts
  attention_check: This is an attention check. Choose question {value} as the best for every criterion.
  numbered_question: Question {number}
  practice_right: We would choose the same.
  hidden_passage: Judge the questions by themselves. The passage is not shown for now.
pairwise:
  instructions: |-
    Read each passage, then compare the questions about it, two at a time. Where they share an answer, it is highlighted in the passage.

    For each criterion, choose the question that meets it better. If they are equally good or equally bad, choose “About the same”. Their order means nothing. Use only the passage, not what you already know.

    Your work is saved after each pair, and you can go back to correct it.
  keys: Press 1 or 2 for the better question, or 0 if they are about the same, then Enter. ? means “cannot judge”, and Backspace goes up one criterion.
  prompt: Which question is better?
  first_is_better: The first is better
  second_is_better: The second is better
  tie: About the same
best_worst:
  instructions: |-
    Read each passage, then compare the questions about it, a few at a time. Where they share an answer, it is highlighted in the passage.

    For each criterion, choose the question that meets it best, and the one that meets it worst. If all are equally good or equally bad, choose “No difference” for both. Their order means nothing. Use only the passage, not what you already know.

    Your work is saved after each screen, and you can go back to correct it.
  keys: Press the number of the best question, that of the worst, then Enter. 0 means “no difference”, ? “cannot judge”, and Backspace goes up one row.
  prompt: Which question is the best, and which the worst?
  best_question: The best question
  worst_question: The worst question
  tie: No difference
  best_is_worst: Choose two different questions, or “No difference” for both.
  practice_expected: "We would choose as the best: {ratings}."
  practice_right: We would choose the same question as the best.
ranking:
  instructions: |-
    Read each passage, then rank the questions about it, a few at a time. Where they share an answer, it is highlighted in the passage.

    For each criterion, give every question a place, with 1 for the best. Equally good questions get the same place. The order in which they are shown means nothing. Use only the passage, not what you already know.

    Your work is saved after each screen, and you can go back to correct it.
  keys: Press a place for each question, then Enter. ? means “cannot judge”, and Backspace goes up one row.
  attention_check: This is an attention check. Give place 1 to question {value} alone, for every criterion.
  prompt: Rank the questions. Equal ones may share a place.
  place_of: Place of question {number}
  best: Best
  worst: Worst
  practice_expected: "We would give the first place to question: {ratings}."
  practice_right: We would give the first place to the same question.

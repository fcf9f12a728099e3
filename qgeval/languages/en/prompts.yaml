with_answer: |-
  {context}

  Write a question about the text above whose answer is "{answer}".
without_answer: |-
  {context}

  Write a question about the text above.
reply_briefly: Reply with the question only.
summarize: 'Summarize this text:'
question_words:
  who: Who
  what: What
  when: When
  where: Where
  why: Why
  how: How
  which: Which
  how_many: How many

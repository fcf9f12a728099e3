with_answer: |-
  {context}

  Escreva uma pergunta sobre o texto acima cuja resposta seja "{answer}".
without_answer: |-
  {context}

  Escreva uma pergunta sobre o texto acima.
reply_briefly: Responda apenas com a pergunta.
summarize: 'Resuma este texto:'
question_words:
  who: Quem
  what: O que
  when: Quando
  where: Onde
  why: Por que
  how: Como
  which: Qual
  how_many: Quantos

with_answer: |-
  {context}

  Escribe una pregunta sobre el texto anterior cuya respuesta sea "{answer}".
without_answer: |-
  {context}

  Escribe una pregunta sobre el texto anterior.
reply_briefly: Responde solo con la pregunta.
summarize: 'Resume este texto:'
question_words:
  who: ¿Quién
  what: ¿Qué
  when: ¿Cuándo
  where: ¿Dónde
  why: ¿Por qué
  how: ¿Cómo
  which: ¿Cuál
  how_many: ¿Cuántos

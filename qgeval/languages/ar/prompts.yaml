with_answer: |-
  {context}

  اكتب سؤالاً عن النص أعلاه تكون إجابته "{answer}".
without_answer: |-
  {context}

  اكتب سؤالاً عن النص أعلاه.
reply_briefly: اكتب السؤال فقط.
summarize: 'لخص هذا النص:'
question_words:
  who: من
  what: ما
  when: متى
  where: أين
  why: لماذا
  how: كيف
  which: أي
  how_many: كم

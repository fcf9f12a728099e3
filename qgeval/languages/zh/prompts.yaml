with_answer: |-
  {context}

  请针对上文写一个问题，其答案是“{answer}”。
without_answer: |-
  {context}

  请针对上文写一个问题。
reply_briefly: 只回复问题本身。
summarize: 请概括以下文本：
question_words:
  who: 谁
  what: 什么
  when: 什么时候
  where: 在哪里
  why: 为什么
  how: 如何
  which: 哪个
  how_many: 有多少

# What raters read instead, or besides, in a study where they answer the questions.
title: Answer questions about short texts
instructions: |-
  You will answer questions, most of them about short passages. The questions are being tested, not you, and some of them are faulty.

  You may be asked to guess first, before you see the passage. Once it is shown, answer from the passage and not from what you already know. Please do not look anything up.

  After that, you may be shown the intended answer and asked to judge the question. Your work is saved after each question.
keys: Press the number of your choice, then Enter. Backspace goes up one step.
hidden_passage: The passage is not shown for now.
attention_check: "This is an attention check. Give this as your answer: {value}"
reveal: You will now see more about these questions. After that, you cannot change the answers that you have given so far.
practice_right: That is what we expected.
no_option_fits: No single option is right
unanswerable: The question cannot be answered
no_idea: I have no idea
type_answer: Your answer, in a few words
answer_missing: Please type an answer, or tick the box.

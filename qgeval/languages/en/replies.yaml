# Added to the instruction, to ask a chat model for other replies than one question.
as_list: Write {count} different questions of this kind, as a numbered list and nothing else.
as_json: >-
  Write {count} of this kind, as multiple choice with four options. Reply with JSON only, where
  "answer" is the text of the right option:

# Regular expressions for what chat models write around a question. Case is ignored.
question_label: q|questions?|question[_ ]text|stem
answer_label: answer|answers|key|(correct|right|expected)[_ ](answer|option|choice)
options_label: options|choices|answer[_ ](options|choices)
# How a remark before the question starts.
opening: >-
  sure|certainly|of course|okay|ok|absolutely|alright|great|here is|here are|here['’]s|below (is|are)
# How a remark after it starts.
closing: let me know|would you like|do you want|shall i|i hope|feel free|note|explanation
declining: (i['’]m sorry|i am sorry|sorry),? (but )?i|i (can['’]t|cannot|am unable|won['’]t)

# Added to the instruction, to ask a chat model for other replies than one question.
as_list: Write {count} different questions of this kind, as a numbered list and nothing else.
as_json: >-
  Write {count} of this kind, as multiple choice with four options. Reply with JSON only, where
  "answer" is the text of the right option:

# Regular expressions for what chat models write around a question. Case is ignored.
question_label: q|questions?|question[_ ]text|stem
# What may stand beside that label, as in "Suggested question:".
label_kind: the|a|my|generated|possible|suggested|final|multiple.choice
passage_label: text|passage
answer_label: answer|answers|key|(correct|right|expected)[_ ](answer|option|choice)
options_label: options|choices|answer[_ ](options|choices)
# How a remark before the question starts.
opening: >-
  sure( thing)?|certainly|of course|okay|ok|absolutely|alright|great|got it|understood|no problem|(i['’]d be |i['’]m )?(happy|glad) to help|here is|here are|here['’]s|below (is|are)|how about this( one| question)?
# How one ends, as in "A good question would be:".
proposing: is|be
# How a remark starts that follows the question on its line.
comment: this question|the answer is
# How a remark after it starts.
closing: >-
  is there (anything|something) else|(can|could) you (please )?(provide|clarify)|let me know|would you like|do you want|shall i|i hope|feel free|note|explanation
declining: >-
  (i['’]m sorry|i am sorry|sorry|i apologi[sz]e|unfortunately),? (but )?(i|the (text|passage))|i (can['’]t|cannot|am unable|won['’]t)|the (text|passage) (does not|doesn['’]t) (mention|contain|provide)

# Added to the instruction, to ask a chat model for other replies than one question.
as_list: Write {count} different questions of this kind, as a numbered list and nothing else.
as_json: >-
  Write {count} of this kind, as multiple choice with four options. Reply with JSON only, where
  "answer" is the text of the right option:

# Regular expressions for what chat models write around a question. Case is ignored.
question_label: q|questions?|question[_ ]text|stem
# What may stand beside that label or the answer's, as in "Suggested question:".
label_kind: the|a|my|generated|possible|suggested|sample|model|final|first|second|third|multiple.choice
passage_label: text|passage
answer_label: answer|answers|key|(correct|right|expected)[_ ](answer|option|choice)
# The answer to the prompt, which is the question.
final_label: (my )?final answer
options_label: options|choices|answer[_ ](options|choices)
# How a remark before the question starts.
opening: >-
  sure( thing)?|certainly|of course|okay|ok|absolutely|alright|great|got it|understood|no problem|(i['’]d be |i['’]m )?(happy|glad) to help|here is|here are|here['’]s|here you (go|are)|here it is|below (is|are)|how about( this( one| question)?)?|try this( one| question)?
# What may follow it in place of the word for a question, as in "Here is one:".
stand_in: >-
  (just |an? \w+ |another )?one|another|(an?|one) (example|idea|option|suggestion|possibility)|my (attempt|suggestion)|for you|you could (ask|use)
# A remark that needs no such word, as in "You could ask:".
suggesting: (you|one|we|i) (could|can|might|may|would) ask|i(['’]d| would)? (suggest|propose)|i['’]d ask
# A remark that only names the source.
grounding: >-
  (based on|according to|from|given|using) (the|this|your) (\w+ )?(text|passage|context|information)( (you )?(above|provided|given))?
# What stands before a colon to sort questions, as in "Option 1:" or "Factual:".
heading: >-
  option|version|variant|alternative|example|suggestion|output|response|easy|medium|hard|simple|detailed|basic|advanced|factual|literal|recall|inference|inferential|comprehension|analysis|analytical
# What stands there as a part of the question.
instructing: true|yes|fill|complete|choose|select|name|explain|describe|solve|calculate|translate
# How one ends, as in "A good question would be:".
proposing: is|be
# How a remark starts that follows the question on its line.
comment: this question|the answer is
# How a remark after it starts.
closing: >-
  is there (anything|something) else|(can|could) you (please )?(provide|clarify)|let me know|would you like|do you want|want me to|shall i|should i (make|add|write)|i hope|feel free|note|explanation
# How a refusal starts: with an apology, with what the model is or cannot do, with what the
# passage lacks, or by asking for a passage.
declining: "\
  (i['’]m|i am) (\\w+ )?(sorry|afraid)|sorry(?=[,.!]| but| i)|i apologi[sz]e|(my )?apologies(?=[,.!])|\
  as an? (ai|artificial intelligence|(large )?language model)(?=[ ,])|\
  i (\\w+ly )?(can['’]t|can ?not|could(n['’]t| not)|won['’]t|will not|(must|have to) (\\w+ly )?decline)|\
  (i['’]m|i am|i was) (\\w+ly )?(unable|not (able|allowed|permitted|comfortable|going to))|\
  i (do not|don['’]t) (have (enough|access|the|any)|see|feel comfortable)|\
  it(['’]s| is| would)( not|n['’]t)( be)? (possible|appropriate) (for me )?to (write|create|generate|form\\w*|ask)|\
  (the|this|that|your) (\\w+ )?(text|passage|context|answer|request)( \\S+){0,3}? \
  ((does|did|is)( not|n['’]t) (\\w+ly )?(mention|contain|provide|includ|say|stat|specif|support|appear|found|present|in )\\w*|\
  (is|seems|appears)( to be)? (missing|empty|incomplete|too short)|(contains|provides|makes|has) no|violates|goes against)|\
  there(['’]s| is) (no|not enough) (mention|information|text|passage)|\
  no (text|passage) (was|is|has been)|you (haven['’]t|have not|didn['’]t|did not|forgot to) (provide|include|paste|share)d?|\
  ((can|could) you (please )?|please )(provide|share|paste) (the|a|more) (\\w+ )?(text|passage|context)"
# What may lead up to that.
linking: unfortunately|regrettably|however|but|so|because|hello|hi|it (seems|appears|looks)( that| like)?
# What shows that a sentence beside a refusal is about the model's help.
offering: >-
  help|assist|request|instead|(anything|something) else|(can|could|may|should) i|you (like|want|prefer|mean)|could you|(send|past|shar)(e|ing)? it|you (please )?(provide|share|paste|clarify|confirm|check|double.check|rephrase|give me)
# A line that has both of these is a refusal too: a negation, and words about the model or its job.
negation: not|no|never|cannot|unable|\w+n['’]t
own_work: >-
  i (can|could|am|will|would|do|have|need|prefer)(n?['’]t)?|i['’](m|d)|your (message|request|prompt)|(writ|creat|generat|formulat)\w+ (\w+ ){0,2}questions?

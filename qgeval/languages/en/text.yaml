stemmer: english
articles: '\b(a|an|the)\b'
# These two keep English scores equal to those of SQuAD's script and of NLTK's METEOR.
squad_punctuation: true
porter_stemmer: true
not_stop_words: [US, WHO]
conjunctions_that_ask: [when]
and_word: and
or_word: or
question_phrases:
  what: what
  which: which
  who: who, whom, whose
  when: >-
    when, what year, which year, what date, what day, what time, what month, what century, which
    century, what decade, which decade
  where: where
  why: why, how come, what reason
  how: how
  how many: how many, how much
question_openers:
  yes/no: >-
    is, are, was, were, am, do, does, did, has, have, had, can, could, will, would, should, may,
    might, must, isn, aren, wasn, weren, don, doesn, didn
stop_words: >-
  a about above according across after again against all almost along already also although always
  am among an and another any are around as at be became because become been before being below
  between both but by can cannot could despite did do does doing down during each either even ever
  every few for from further had has have having he her here hers herself him himself his how
  however i if in including instead into is it its itself just later less many may me might more
  most much must my neither never no nor not now of off often on once only onto or other others
  our ours out over own per rather said same says several shall she should since so some still
  such than that the their theirs them themselves then there therefore these they this those
  though through throughout thus to too toward towards under unless until up upon us very via was
  we were what when where whereas whether which while who whom whose why will with within without
  would yet you your yours
# The words that the script of the Q- metrics' authors knows.
q_question_words: [what, which, why, who, whom, whose, where, when, how]
q_words_with_next: [what, which]
q_stop_words: >-
  a about above after again against all am an and any are as at be because been before being below
  between both but by can did do does doing don down during each few for from further had has have
  having he her here hers herself him himself his i if in into is it its itself just me more most
  my myself no nor not now of off on once only or other our ours ourselves out over own s same she
  should so some such t than that the their theirs them themselves then there these they this
  those through to too under until up very was we were while will with you your yours yourself
  yourselves

fluency:
  title: Fluency
  definition: Does the question read naturally, as a fluent speaker would put it?
  labels: [Unreadable, Very awkward, Somewhat awkward, Mostly natural, Fully natural]
relevance:
  title: Relevance
  definition: Is the question about what the passage says?
  labels: [Unrelated, Barely related, Partly related, Mostly about it, Fully about it]
answerability:
  title: Answerability
  definition: Can the question be answered from the passage alone?
  labels: [Not at all, Hardly, In part, Mostly, Completely]
coherence:
  title: Coherence
  definition: How well does the given answer suit the question?
  labels: [Not at all, Poorly, In part, Well, Perfectly]
syntax:
  title: Syntax
  definition: Is the question grammatical, whatever it means?
  labels: [Broken, Major errors, Several errors, One small error, No errors]
quality:
  title: Quality
  definition: Is this a good, understandable question? Ignore whether its topic matters to you.
  labels: [Very poor, Poor, Fair, Good, Excellent]
clarity:
  title: Clarity
  definition: Is it plain what the question asks for?
  labels: [Obscure, Very vague, Somewhat vague, Mostly clear, Fully clear]
conciseness:
  title: Conciseness
  definition: Is the question free of needless words and repetition?
  labels: [Very wordy, Wordy, Somewhat wordy, Nearly concise, Concise]
consistency:
  title: Consistency
  definition: Does what the question states or assumes agree with the passage?
  labels: [Contradicts it, Mostly not, In part, Mostly, Completely]
answer_consistency:
  title: Answer consistency
  definition: Is the given answer the right answer to the question?
  labels: [Wrong, Mostly wrong, Partly right, Mostly right, Right]
well_formed:
  title: Well-formed
  definition: Is the question both grammatical and meaningful?
  labels: ["No", Flawed but understandable, "Yes"]
relevant:
  title: Relevant
  definition: Is the question about the passage?
  labels: ["No", "Yes"]
answer_valid:
  title: Valid answer
  definition: Does the given answer correctly answer the question?
  labels: ["No", In part, "Yes"]
distractor_quality:
  title: Distractor quality
  definition: Are the wrong options plausible, and yet clearly wrong?
  labels: [Very poor, Poor, Fair, Good, Excellent]
guess:
  kind: answer
  title: Guess
  definition: You have not seen the passage. Which answer seems most likely?
  hides: [passage, answer]
answer:
  kind: answer
  title: Answer
  definition: What is the right answer to the question?
error_spans:
  kind: spans
  title: Error spans
  definition: Mark each error in the question, with as few words as show it. If a word is missing, mark its neighbour.
  labels: [Grammar or spelling, Vague, Needless words, Contradicts the passage, Not in the passage, Gives the answer away, Other]
evidence:
  kind: spans
  target: passage
  title: Evidence
  definition: Mark the words of the passage that are needed to answer the question. If it gives no answer, mark nothing.
rewrite:
  kind: edit
  title: Rewrite
  definition: Change as little as you can to make this a correct and clear question about the passage.
question_errors:
  kind: multiple
  title: Errors
  definition: What is wrong with the question? Tick all that apply.
  labels: [Language, Not a question, Vague, Wordy, Off topic, False claim, Unanswerable, Gives it away]
  descriptions:
    - Its grammar, spelling or choice of words is faulty.
    - It is a statement or a fragment, and asks nothing.
    - It could mean several things, or it is unclear what it refers to.
    - It repeats itself, or has words that it does not need.
    - It is not about the passage.
    - It states or assumes something that the passage contradicts.
    - It is about the passage, but the answer is not there.
    - Its own words reveal the answer.
bloom_level:
  kind: choice
  title: Bloom's level
  definition: What is the most demanding thing that a reader must do to answer the question?
  labels: [Remember, Understand, Apply, Analyse, Evaluate, Create]
  descriptions:
    - Recall or find a stated fact.
    - Explain, summarise or compare ideas in their own words.
    - Use a rule or method in a new case.
    - Work out how parts, causes or assumptions relate.
    - Make a judgement, and defend it with reasons.
    - Propose something new, such as a plan or a hypothesis.

title: Rate questions about short texts
consent: |-
  You are invited to take part in research on computer-written questions. You will read short passages and rate questions about them. This takes about {minutes} minutes.

  We store your ratings, your answers and the time that you take, under a pseudonym. They may be published under that pseudonym. If you come from a panel, we keep your panel id in order to pay you, and never publish it. We do not store your IP address.

  Taking part is voluntary. You can stop at any time, and you can withdraw and have your data erased, from the link at the foot of each page.
agree: I agree to take part
decline: I do not agree
instructions_title: Instructions
instructions: |-
  Read each passage, then rate the questions about it, one at a time. Where an answer is given, it is highlighted in the passage.

  Judge each question by itself, and each scale separately: a question can read well and still be unanswerable. Use only the passage, not what you already know.

  Your work is saved after each question, and you can go back to correct it.
keys: Press a number for each scale, then Enter. ? means “cannot judge”, + the highest point, and Backspace goes up one scale.
ten_key: Each key is one rating, so press {digit} for 10.
continue: Continue
comprehension_title: Check your understanding
comprehension_retry: Not all answers were right. Please read the instructions below and try once more.
questionnaire_title: About you
optional: optional
practice_title: Practice {number} of {total}
practice_right: Your rating is in the expected range.
practice_expected: "We would choose: {ratings}."
passage: Passage
question: Question
answer: Answer
options: Options
history: Conversation so far
empty_question: (The question is empty.)
hidden_passage: Judge the question by itself. The passage is not shown for now.
attention_check: This is an attention check. Choose {value} on every scale.
attention_category: This is an attention check. Under “{criterion}”, choose only “{value}”.
attention_text: This is an attention check. Under “{criterion}”, write only the number {value}.
none_applies: None of these
missing_categories: Please tick all that apply, or say that none does.
missing_text: Please write your answer.
several_keys: Each number ticks or clears one box. Press Enter when you are done.
text_keys: Write your answer, then press Enter. Shift+Enter starts a new line.
cannot_judge: Cannot judge
only_if: Only if “{criterion}” is {value} or more.
more: Comment or report a problem
comment: Comment
broken: This item is broken
back: Back
next: Next
progress: "{number} of {total}"
time_left: about {minutes} min left
missing: Please choose an answer.
invalid: This answer is not one of the options.
too_long: Please shorten this text.
mark_question: In the question, drag over the words, or tap the first word and then the last.
mark_passage: In the passage, drag over the words, or tap the first word and then the last.
mark_keys: Or move with the arrow keys, and press Space on the first and the last word. Delete removes a mark.
mark_tag_keys: Numbers then choose from its lists.
mark_typing: Type or paste the words. If they occur more than once, give 1 for the first time, 2 for the second, and so on.
mark_more: Give me more rows when I press Next
mark_more_rows: Here are more rows. Press Next when you have marked everything.
mark_words: Words to mark
mark_occurrence: Which time?
mark_remove: Remove this mark
mark_nothing: Nothing to mark
mark_missing: Please mark some words, or choose one of the boxes below.
mark_not_found: The text does not have these words. Please copy them exactly.
mark_ambiguous: These words occur more than once. Please give the number of the time that you mean.
mark_select: These words occur more than once. Please mark them in the text itself.
mark_untagged: Please choose from each list beside the marked words.
one_answer: These answers contradict each other. Please keep only one.
mark_category: Category
mark_severity: Severity
mark_minor: Minor
mark_major: Major
mark_severities: A major error changes or hides the meaning. Any other is minor.
attention_mark: This is an attention check. Under “{criterion}”, mark only the number {value} in this sentence.
attention_mark_passage: This is an attention check. Under “{criterion}”, mark only “{value}”, near the start of the passage.
attention_edit: This is an attention check. Under “{criterion}”, delete the number {value} from this sentence.
practice_spans: "We would mark: {ratings}."
practice_spans_none: We would mark nothing.
practice_edit: "We would rewrite: {ratings}."
practice_edit_none: We would change nothing.
edit_keys: Press Tab to rewrite the question, and Enter when it is right.
edit_nothing: No change needed
edit_missing: Please rewrite the question, or choose one of the boxes below.
reveal_title: Ready for the next part?
reveal: You will now see more about these questions. After that, you cannot change the ratings that you have given so far.
saving: Saving…
offline: No connection. Your ratings are kept on this device and will be sent when it returns.
unfinished: Your change to this question is not saved yet. Please complete it and go on.
rated_elsewhere: You had already rated this question, perhaps in another tab. Those ratings were kept and are shown here. You can still change them.
out_of_date: The page that you sent was out of date, so it changed nothing. This is where you are now.
feedback_title: Last step
feedback: Was anything unclear, or is there anything else that you would like to tell us?
finish: Finish
finished_title: Thank you
finished: Your ratings are saved. You have finished the study.
code: Your completion code
exit_code: Code that tells your panel why you left
return: Return to the panel
no_consent_title: You have not joined the study
no_consent: Nothing about you was stored. Thank you for your time.
failed_comprehension_title: The study ends here
failed_comprehension: The answers did not match the instructions, so you cannot go on. If you came from a panel, please return the study there. This is not a rejection.
full_title: The study is complete
full: All the questions have been rated. Thank you for your interest.
busy_title: No place is free right now
busy: Other people are working on the remaining questions. A place may open soon, so please try again later.
too_many_title: Please try again later
too_many: Many people have just joined from your network. Please try again in a quarter of an hour.
paused_title: The study is paused
paused: It is not taking new participants at the moment. Please try again later.
closed_title: The study is closed
closed: It no longer takes participants. Thank you for your interest.
refused_title: This link does not let you in
refused: The link is incomplete or not meant for this study. Please open it again from your invitation or your panel.
took_part_title: You have already taken part
took_part: This study is only for people who have not taken part in it or in an earlier one.
once: Each person may take part only once.
someone_else: I am someone else
barred_title: This page belongs to someone else
barred: Someone else has used this browser for the study since this page was opened, so it no longer opens here. If the page is yours, open its address in a private window or another browser. Nothing that was saved is lost.
same_browser_title: No new questions for this browser
same_browser: The questions that are left were already given to someone in this browser. If that was not you, please use another device or browser.
leave: Stop or withdraw
leave_text: If you stop, your place is offered to someone else. The ratings that you gave are kept, and you can come back to finish. If you withdraw, your ratings and answers are erased for good, and only the record needed to pay you is kept.
stop: Stop taking part
withdraw: Withdraw and erase my data
stay: Return to the study
stopped_title: You have stopped
stopped: Thank you for your time.
resume_text: If you change your mind, you can go on from where you stopped. Keep the address of this page to do so later.
resume: Go on after all
withdrawn_title: You have withdrawn
withdrawn: Your ratings and answers have been erased.
preview: Preview. Nothing that you enter here counts.

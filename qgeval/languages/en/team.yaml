# What a team's annotators read, in place of wording.yaml's texts or besides them.
consent: |-
  You are invited to take part in research on computer-written questions. You will read short passages and judge questions about them. You can work in as many sittings as you like, on any device. Keep this link to yourself, since it opens your work.

  We store your ratings, your answers and the time that you take. The study's editors see them beside your name. They may be published, but only under a pseudonym. We do not store your IP address.

  Taking part is voluntary. You can stop at any time, and you can withdraw and have your data erased, from the link at the foot of each page.
no_consent: Nothing was stored. If you change your mind, open your link again.
your_tasks: Your tasks
task_number: Task {number}
tasks_done: "{done} of {total} done"
skip: Skip
broken: Flag for the editor
team_keys: S skips, and F flags.
is_flagged: Flagged
more: Comment
list_done: Done
list_skipped: Skipped
list_flagged: Flagged
list_empty: There are none.
later_tasks: Later tasks
earlier_tasks: Earlier tasks
go_to: Task number
open_task: Open
no_tasks: You have no tasks at the moment.
locked: You cannot change these ratings, because you have since seen more about this question.
reveal: You will now see more about these questions. After that, you cannot change what you have just said about them. If you skipped one, this waits until you have answered it.
finished: You have done all your tasks. You can still change your ratings until the study is closed.
send: Send
feedback_saved: Your feedback is saved.
paused: Your work is saved. You can go on from this link when the study is resumed.
closed: Your work is saved, and can no longer be changed. Thank you.
failed_comprehension: The answers did not match the instructions, so you cannot go on. Please tell the study's editor.
removed_title: You have no tasks here
removed: The study's editor has taken you off this study.
leave: Withdraw
leave_text: To take a break, just close the page. Your work is saved, and your link leads back to it. If you withdraw, your ratings and answers are erased for good.

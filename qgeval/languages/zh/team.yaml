consent: |-
  诚邀您参加一项关于计算机生成问题的研究。您将阅读一些短文，并评价针对这些短文的问题。您可以在任何设备上分多次完成。此链接可打开您的作答，请勿告诉他人。

  我们会保存您的评分、回答和所用时间。本研究的编辑能看到这些数据和您的姓名。数据可能公开，但只使用化名。我们不保存您的 IP 地址。

  参加完全出于自愿。您可以随时停止，也可以通过每页底部的链接退出研究并删除您的数据。
no_consent: 我们没有保存任何信息。如果您改变主意，请重新打开您的链接。
your_tasks: 您的任务
task_number: 任务 {number}
tasks_done: 已完成 {done} 项，共 {total} 项
skip: 跳过
broken: 提请编辑查看
is_flagged: 已提请查看
more: 留言
list_done: 已完成
list_skipped: 已跳过
list_flagged: 已提请查看
list_empty: 暂无。
later_tasks: 后面的任务
earlier_tasks: 前面的任务
go_to: 任务编号
open_task: 打开
no_tasks: 您目前没有任务。
locked: 您此后已看到有关这个问题的更多信息，因此无法修改这些评分。
reveal: 接下来您会看到有关这些问题的更多信息。此后，您将无法修改刚才对它们的作答。如果您跳过了某一题，需要先答完才能继续。
finished: 您已完成所有任务。在研究结束之前，您仍可以修改评分。
send: 发送
feedback_saved: 您的反馈已保存。
paused: 您的作答已保存。研究恢复后，您可以通过此链接继续。
closed: 您的作答已保存，无法再修改。谢谢您。
failed_comprehension: 您的回答与说明不符，因此无法继续。请告知本研究的编辑。
removed_title: 您在这里没有任务
removed: 本研究的编辑已将您移出本研究。
leave: 退出
leave_text: 如需休息，直接关闭页面即可。您的作答已保存，通过您的链接即可回来继续。如果您退出，您的评分和回答将被永久删除。
team_keys: 按 S 跳过，按 F 提请编辑查看。

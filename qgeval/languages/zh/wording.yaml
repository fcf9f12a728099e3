title: 评价针对短文的问题
consent: |-
  诚邀您参加一项关于计算机生成问题的研究。您将阅读一些短文，并评价针对这些短文的问题。全程约需 {minutes} 分钟。

  我们会以化名保存您的评分、回答和所用时间，这些数据可能以该化名公开。如果您来自招募平台，我们会保留您的平台账号以便支付报酬，但绝不公开。我们不保存您的 IP 地址。

  参加完全出于自愿。您可以随时停止，也可以通过每页底部的链接退出研究并删除您的数据。
agree: 我同意参加
decline: 我不同意
instructions_title: 说明
instructions: |-
  请先阅读短文，再逐一评价针对它的问题。如果给出了答案，答案会在短文中突出显示。

  请单独评价每个问题，并分别对每一项评分：读起来通顺的问题也可能无法回答。请只依据短文，不要依据您已有的知识。

  每完成一个问题，您的作答都会保存，您也可以返回修改。
keys: 为每一项按一个数字键，然后按回车键。? 表示“无法判断”，+ 表示最高分，退格键可返回上一项。
ten_key: 每个按键对应一个分数，因此 10 分请按 {digit}。
continue: 继续
comprehension_title: 检查您是否理解了说明
comprehension_retry: 有些回答不正确。请阅读下面的说明，然后再试一次。
questionnaire_title: 关于您
optional: 选填
practice_title: 练习 {number}（共 {total} 题）
practice_right: 您的评分在预期范围内。
practice_expected: 我们会选择：{ratings}。
passage: 短文
question: 问题
answer: 答案
options: 选项
history: 此前的对话
empty_question: （问题为空。）
hidden_passage: 请只评价问题本身。短文暂不显示。
attention_check: 这是一道注意力检测题。请在每一项都选择 {value}。
cannot_judge: 无法判断
only_if: 仅当“{criterion}”为 {value} 或更高时作答。
more: 留言或报告故障
comment: 留言
broken: 此题有故障
back: 返回
next: 下一题
progress: 第 {number} 题，共 {total} 题
time_left: 约剩 {minutes} 分钟
missing: 请选择一个答案。
invalid: 这个答案不在选项之中。
too_long: 请缩短这段文字。
reveal_title: 准备好进入下一部分了吗？
reveal: 接下来您会看到有关这些问题的更多信息。此后，您将无法修改已经给出的评分。
saving: 正在保存…
offline: 网络未连接。您的评分已保存在本设备上，恢复连接后会自动发送。
unfinished: 您对此题的修改尚未保存。请填写完整后继续。
rated_elsewhere: 您已经评价过这个问题，可能是在另一个标签页中。那些评分已保留并显示在这里，您仍可以修改。
out_of_date: 您提交的页面已过期，因此没有产生任何更改。这是您当前的进度。
feedback_title: 最后一步
feedback: 有没有不清楚的地方？您还有什么想告诉我们的吗？
finish: 完成
finished_title: 谢谢您
finished: 您的评分已保存。您已完成本研究。
code: 您的完成码
exit_code: 用于向平台说明您离开原因的代码
return: 返回招募平台
no_consent_title: 您没有参加本研究
no_consent: 我们没有保存您的任何信息。感谢您抽出时间。
failed_comprehension_title: 研究到此结束
failed_comprehension: 您的回答与说明不符，因此无法继续。如果您来自招募平台，请在平台上退回本研究。这不算被拒绝。
full_title: 本研究已完成
full: 所有问题都已评价完毕。感谢您的关注。
busy_title: 目前没有空余名额
busy: 其他人正在评价剩余的问题。可能很快会有名额空出，请稍后再试。
too_many_title: 请稍后再试
too_many: 刚才有很多人通过您所在的网络加入。请在十五分钟后再试。
paused_title: 本研究已暂停
paused: 目前不接受新的参与者。请稍后再试。
closed_title: 本研究已结束
closed: 本研究不再接受参与者。感谢您的关注。
refused_title: 无法通过此链接进入
refused: 此链接不完整，或不属于本研究。请从您的邀请或招募平台重新打开。
took_part_title: 您已经参加过
took_part: 本研究只面向未参加过本研究或先前研究的人。
once: 每人只能参加一次。
someone_else: 我是另一位参与者
barred_title: 此页面属于其他人
barred: 此页面打开后，有其他人用这个浏览器参加了本研究，因此它无法再在这里打开。如果这是您的页面，请在无痕窗口或其他浏览器中打开它的地址。已保存的内容不会丢失。
same_browser_title: 此浏览器没有新的问题
same_browser: 剩余的问题已经分配给使用过此浏览器的人。如果那不是您，请换用其他设备或浏览器。
leave: 停止或退出
leave_text: 如果您停止，您的名额会让给其他人。您给出的评分会保留，您也可以回来继续完成。如果您退出，您的评分和回答将被永久删除，只保留向您支付报酬所需的记录。
stop: 停止参加
withdraw: 退出并删除我的数据
stay: 返回研究
stopped_title: 您已停止参加
stopped: 感谢您抽出时间。
resume_text: 如果您改变主意，可以从停止的地方继续。请保存本页面的地址，以便日后继续。
resume: 继续参加
withdrawn_title: 您已退出
withdrawn: 您的评分和回答已删除。
preview: 预览。在这里输入的内容均不计入结果。
attention_category: 这是一道注意力检测题。请在“{criterion}”中只选择“{value}”。
attention_text: 这是一道注意力检测题。请在“{criterion}”中只填写数字 {value}。
none_applies: 以上都不是
missing_categories: 请勾选所有符合的选项，或选择都不符合。
missing_text: 请填写您的回答。
several_keys: 每个数字键可勾选或取消一个选项。完成后按回车键。
text_keys: 填写回答后按回车键。按 Shift+回车键可换行。
mark_question: 请在问题中拖动选择文字，或先点开头，再点结尾。
mark_passage: 请在短文中拖动选择文字，或先点开头，再点结尾。
mark_keys: 也可以用方向键移动，在开头和结尾各按一次空格键。按 Delete 键可删除标记。
mark_tag_keys: 然后可用数字键从列表中选择。
mark_typing: 请输入或粘贴文字。如果它出现不止一次，第一次填 1，第二次填 2，依此类推。
mark_more: 按“下一题”时给我更多行
mark_more_rows: 已增加更多行。全部标记完后请按“下一题”。
mark_words: 要标记的文字
mark_occurrence: 第几次出现？
mark_remove: 删除此标记
mark_nothing: 没有需要标记的内容
mark_missing: 请标记一些文字，或选择下面的一个选项。
mark_not_found: 文中没有这些文字。请照原文抄写。
mark_ambiguous: 这些文字出现了不止一次。请注明您指的是第几次。
mark_select: 这些文字出现了不止一次。请直接在文中标记。
mark_untagged: 请在所标记文字旁的每个列表中选择一项。
one_answer: 这些回答相互矛盾。请只保留一个。
mark_category: 类别
mark_severity: 严重程度
mark_minor: 轻微
mark_major: 严重
mark_severities: 严重错误会改变或掩盖句意，其余均为轻微错误。
attention_mark: 这是一道注意力检测题。请在“{criterion}”中只标记这句话里的数字 {value}。
attention_mark_passage: 这是一道注意力检测题。请在“{criterion}”中只标记短文开头附近的“{value}”。
attention_edit: 这是一道注意力检测题。请在“{criterion}”中删去这句话里的数字 {value}。
practice_spans: 我们会标记：{ratings}。
practice_spans_none: 我们不会标记任何内容。
practice_edit: 我们会改写为：{ratings}。
practice_edit_none: 我们不会做任何修改。
edit_keys: 按 Tab 键改写问题，改好后按回车键。
edit_nothing: 无需修改
edit_missing: 请改写问题，或选择下面的一个选项。

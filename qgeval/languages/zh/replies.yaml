as_list: 请写出 {count} 个这样的不同问题，只用编号列表回答。
as_json: 请写出 {count} 道这样的单项选择题，每题四个选项。只用 JSON 回答，其中 "answer" 是正确选项的文字：

question_label: 问题?|题目|题干
label_kind: 建议的?|可能的
passage_label: 文本|原文|短文
answer_label: 答|(正确|参考)?答案
options_label: 选项
opening: 好的|当然(可以)?|没问题|(以下是|下面是|这是)\w*
proposing: 是|如下
comment: 这个问题|答案是
closing: (希望|如果你|如果您|需要我)\w*|注|解析
declining: (抱歉|对不起)，我\w*|我(无法|不能)\w*

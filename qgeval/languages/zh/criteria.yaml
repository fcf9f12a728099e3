fluency:
  title: 流畅度
  definition: 问题读起来是否自然，像语言流利的人会说的话？
  labels: [无法读懂, 很别扭, 有些别扭, 基本自然, 完全自然]
relevance:
  title: 相关性
  definition: 问题是否与短文的内容有关？
  labels: [无关, 几乎无关, 部分相关, 基本相关, 完全相关]
answerability:
  title: 可回答性
  definition: 仅凭短文能否回答这个问题？
  labels: [完全不能, 几乎不能, 部分能, 基本能, 完全能]
coherence:
  title: 问答匹配度
  definition: 给出的答案与问题有多匹配？
  labels: [完全不匹配, 不太匹配, 部分匹配, 比较匹配, 完全匹配]
syntax:
  title: 语法
  definition: 不论意思如何，问题是否合乎语法？
  labels: [不成句, 有严重错误, 有几处错误, 有一处小错, 没有错误]
quality:
  title: 质量
  definition: 这是一个容易理解的好问题吗？请不要考虑您是否关心这个话题。
  labels: [很差, 较差, 一般, 较好, 很好]
clarity:
  title: 清晰度
  definition: 问题要问什么是否清楚？
  labels: [难以理解, 很模糊, 有些模糊, 基本清楚, 完全清楚]
conciseness:
  title: 简洁性
  definition: 问题是否简洁，没有多余或重复的词语？
  labels: [很啰嗦, 啰嗦, 有些啰嗦, 基本简洁, 简洁]
consistency:
  title: 一致性
  definition: 问题所陈述或假定的内容是否与短文一致？
  labels: [相互矛盾, 大多不一致, 部分一致, 基本一致, 完全一致]
answer_consistency:
  title: 答案正确性
  definition: 给出的答案是这个问题的正确答案吗？
  labels: [错误, 基本错误, 部分正确, 基本正确, 正确]
well_formed:
  title: 表述合格
  definition: 问题是否既合乎语法又有意义？
  labels: [否, 有瑕疵但能理解, 是]
relevant:
  title: 是否相关
  definition: 问题是否与短文有关？
  labels: [否, 是]
answer_valid:
  title: 答案有效
  definition: 给出的答案是否正确回答了问题？
  labels: [否, 部分是, 是]
distractor_quality:
  title: 干扰项质量
  definition: 错误选项是否看似合理，却又确实是错的？
  labels: [很差, 较差, 一般, 较好, 很好]
guess:
  kind: answer
  title: 猜测
  definition: 您还没有看到短文。哪个答案最有可能？
  hides: [passage, answer]
answer:
  kind: answer
  title: 答案
  definition: 这个问题的正确答案是什么？
error_spans:
  kind: spans
  title: 错误标记
  definition: 请用尽量少的字标出问题中的每处错误。如果缺字，请标出与它相邻的字。
  labels: [语法错误或错别字, 含糊, 多余的词语, 与短文矛盾, 短文中没有, 泄露答案, 其他]
evidence:
  kind: spans
  target: passage
  title: 依据
  definition: 请标出短文中回答问题所需的文字。如果短文没有给出答案，则不必标记。
rewrite:
  kind: edit
  title: 改写
  definition: 请用尽量少的改动，把它改成一个针对短文的正确、清楚的问题。
question_errors:
  kind: multiple
  title: 错误
  definition: 这个问题有哪些毛病？请勾选所有符合的选项。
  labels: [语言, 不是问题, 含糊, 啰嗦, 离题, 陈述有误, 无法回答, 泄露答案]
  descriptions:
    - 语法、用字或用词有误。
    - 它是陈述句或不完整的句子，没有提出问题。
    - 它可以有多种理解，或指代不明。
    - 它有重复，或有多余的词语。
    - 它与短文无关。
    - 它陈述或假定的内容与短文矛盾。
    - 它与短文有关，但短文中没有答案。
    - 问题本身就透露了答案。
bloom_level:
  kind: choice
  title: 布鲁姆认知层次
  definition: 要回答这个问题，读者需要完成的最高层次的活动是什么？
  labels: [记忆, 理解, 应用, 分析, 评价, 创造]
  descriptions:
    - 回忆或找出明确给出的事实。
    - 用自己的话解释、概括或比较观点。
    - 把规则或方法用于新的情形。
    - 理清各部分、原因或假设之间的关系。
    - 作出判断，并给出理由。
    - 提出新的内容，例如方案或假设。

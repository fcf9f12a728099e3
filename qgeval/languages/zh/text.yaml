stemmer: ""
bleu_tokenizer: zh
splits_unspaced_scripts: true
question_mark: ？
articles: ""
and_word: 和
or_word: 或
question_phrases:
  what: 什么, 何种, 何谓, 啥
  which: 哪
  who: 谁, 哪位, 哪一位, 何人, 什么人
  when: >-
    什么时候, 什么时间, 何时, 何年, 哪年, 哪一年, 哪天, 哪一天, 哪个月, 哪个世纪, 哪个年代, 几点,
    几月
  where: 哪里, 哪儿, 何处, 何地, 什么地方, 哪个地方
  why: 为什么, 为何, 什么原因, 原因是什么
  how: 如何, 怎么, 怎样
  how many: 多少, 多久, 多大, 多长, 多高, 多远, 有几, 几个, 几年, 几次, 几位, 几种, 几岁, 第几
  yes/no: 吗, 是否, 是不是, 有没有, 能否, 能不能
question_openers: {}
question_characters: 谁什么哪几吗呢怎何啥
# Single characters, since each counts as a word.
stop_words: >-
  的 地 得 了 着 过 是 在 有 和 与 及 或 而 但 也 都 就 还 又 被 把 从 对 向 于 以 为 由 之 其 这 那 此 该
  个 些 我 你 您 他 她 它 们 不 没 很 所 将 吗 呢 吧 啊 谁 什 么 哪

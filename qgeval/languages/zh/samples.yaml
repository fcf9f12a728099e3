# Saved calibrations hold the scores of these four, so they must never change.
passage: 林雅文博士于1887年建造了这座灯塔。看守人起初烧油，后来改烧煤气。
answer: 林雅文
reference: 谁建造了这座灯塔？
questions:
- 1887年是谁在建造这座灯塔？
- 看守人是什么时候离开的，为什么？
- 烧油的的的

shortest_question: 这是什么？
everyday_text: 这座城市的第一所学校是什么时候建成的，战争结束后有多少学生在那里读书？我们不知道，但是人口也增长了很多。
most_tokens_per_word: 1.4

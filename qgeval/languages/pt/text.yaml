stemmer: portuguese
articles: '\b(o|a|os|as|um|uma|uns|umas)\b'
# Initials ("D. Dinis"), "a.C.", "n.º", "Av." and "séc.".
abbreviations: '(?<![^\s(])([A-Zadn]|Av|[Ss]écs?)\.$'
conjunctions_that_ask: [quando]
and_word: e
or_word: ou
question_phrases:
  what: que, quê
  which: qual, quais
  who: quem
  when: >-
    quando, que ano, qual ano, que data, qual data, que dia, que mês, que século, que década
  where: onde, aonde
  why: por que, por quê, porque, porquê, por qual motivo, por qual razão
  how: como, quão, de que forma, de que maneira, de que modo
  how many: quanto, quanta, quantos, quantas
question_openers:
  yes/no: é, são, foi, foram, era, eram, há, existe, existem, será, pode, podem
stop_words: >-
  a à ainda além algum alguma algumas alguns antes ao aos apenas após aquela aquelas aquele
  aqueles aquilo as às assim até cada com como contra cuja cujo da das de dela delas dele deles
  depois desde dessa desse desta deste deve devem do dos durante e é ela elas ele eles em enquanto
  entre então era eram essa essas esse esses esta está estão estar estas estava este estes eu foi
  for foram fosse há havia isso isto já lhe lhes mais mas me menos mesma mesmo meu minha muito
  muitos na não nas nem nessa nesse nesta neste no nos nós nossa nosso num numa o onde os ou outra
  outras outro outros para pela pelas pelo pelos pode podem pois por porém porque quais qual
  quando quanto que quem são se seja sem sendo ser será serão seu seus sido só sob sobre sua suas
  também tão te tem têm ter teve tinha toda todas todo todos tu um uma umas uns você

stemmer: spanish
articles: '\b(el|la|los|las|un|una|unos|unas)\b'
and_word: "y"
or_word: o
# Only the accent tells a question word from a relative pronoun.
question_phrases:
  what: qué
  which: cuál, cuáles
  who: quién, quiénes
  when: >-
    cuándo, qué año, qué fecha, qué día, qué hora, qué mes, qué siglo, qué década
  where: dónde, adónde
  why: por qué, para qué, por qué motivo, por qué razón
  how: cómo, cuán, de qué forma, de qué manera, de qué modo
  how many: cuánto, cuánta, cuántos, cuántas
question_openers:
  yes/no: >-
    es, son, fue, fueron, era, eran, está, están, estaba, hay, hubo, ha, han, existe, existen,
    tiene, tienen, puede, pueden
stop_words: >-
  a adónde al algo algún alguna algunas algunos ante antes aquel aquella aquellas aquellos aquí así
  aún aunque bajo cada como cómo con contra cual cuál cuales cuáles cuando cuándo cuánta cuántas
  cuanto cuánto cuántos cuya cuyo de debe deben del desde después donde dónde durante e el él ella
  ellas ello ellos en entonces entre era eran es esa esas ese eso esos esta está estaba estaban están
  estar estas este esto estos fue fueron ha había habían hacia han hasta hay hubo la las le les lo los
  más me mediante menos mi mientras misma mismo mis mucho muchos muy ni no nos nosotros nuestra
  nuestro o otra otras otro otros para pero por porque puede pueden pues que qué quien quién quienes
  quiénes se sea según ser será serán si sí sido siendo sin sino sobre solo son su sus también tan
  tanto te tener tenía tiene tienen toda todas todo todos tras tu tú tuvo u un una unas uno unos usted
  y ya yo

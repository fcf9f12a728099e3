# Saved calibrations hold the scores of these four, so they must never change.
passage: La Dra. Inés Varga construyó el faro en 1887. Los fareros quemaban aceite, y después gas.
answer: Inés Varga
reference: ¿Quién construyó el faro?
questions:
- ¿Quién estaba construyendo el faro en 1887?
- ¿Cuándo se marcharon los fareros, y por qué?
- quemando aceite del del

shortest_question: ¿Qué es?
everyday_text: >-
  ¿Cuándo se construyó la primera escuela de la ciudad, y cuántos niños estudiaban allí después de
  la guerra? No lo sabemos, pero la población también creció mucho aquel año.
most_tokens_per_word: 1.9

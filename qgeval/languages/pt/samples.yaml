# Saved calibrations hold the scores of these four, so they must never change.
passage: A Dra. Inês Varga construiu o farol em 1887. Os faroleiros queimavam óleo, e depois gás.
answer: Inês Varga
reference: Quem construiu o farol?
questions:
- Quem estava construindo o farol em 1887?
- Quando partiram os faroleiros, e por quê?
- queimando óleo do do

shortest_question: O que é?
everyday_text: >-
  Quando foi construída a primeira escola da cidade, e quantas crianças estudavam nela depois da
  guerra? Não sabemos, mas a população também cresceu muito.
# Multilingual vocabularies spend 1.3 to 1.5, and English ones 2.3 or more.
most_tokens_per_word: 2.1

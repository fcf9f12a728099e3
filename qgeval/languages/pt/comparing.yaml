all:
  title: Compare perguntas sobre textos curtos
  attention_check: Este é um teste de atenção. Escolha a pergunta {value} como a melhor em todos os critérios.
  numbered_question: Pergunta {number}
  practice_right: Nós escolheríamos o mesmo.
  hidden_passage: Avalie as perguntas por si sós. Por enquanto, o texto não é mostrado.
pairwise:
  instructions: |-
    Leia cada texto e compare as perguntas sobre ele, duas de cada vez. Quando elas têm a mesma resposta, esta aparece destacada no texto.

    Em cada critério, escolha a pergunta que o cumpre melhor. Se forem igualmente boas ou igualmente ruins, escolha “Equivalentes”. A ordem delas não significa nada. Use apenas o texto, e não o que já sabe.

    O seu trabalho é guardado após cada par, e é possível voltar para corrigi-lo.
  keys: Tecle 1 ou 2 para a melhor pergunta, ou 0 se forem equivalentes, e depois Enter. ? significa “não sei avaliar” e Backspace volta um critério.
  prompt: Qual pergunta é melhor?
  first_is_better: A primeira é melhor
  second_is_better: A segunda é melhor
  tie: Equivalentes
best_worst:
  instructions: |-
    Leia cada texto e compare as perguntas sobre ele, algumas de cada vez. Quando elas têm a mesma resposta, esta aparece destacada no texto.

    Em cada critério, escolha a pergunta que o cumpre melhor e a que o cumpre pior. Se todas forem igualmente boas ou igualmente ruins, escolha “Sem diferença” nas duas linhas. A ordem delas não significa nada. Use apenas o texto, e não o que já sabe.

    O seu trabalho é guardado após cada tela, e é possível voltar para corrigi-lo.
  keys: Tecle o número da melhor pergunta, o da pior e depois Enter. 0 significa “sem diferença”, ? “não sei avaliar” e Backspace volta uma linha.
  prompt: Qual é a melhor pergunta, e qual é a pior?
  best_question: A melhor pergunta
  worst_question: A pior pergunta
  tie: Sem diferença
  best_is_worst: Escolha duas perguntas diferentes, ou “Sem diferença” nas duas linhas.
  practice_expected: "Nós escolheríamos como a melhor: {ratings}."
  practice_right: Nós escolheríamos a mesma pergunta como a melhor.
ranking:
  instructions: |-
    Leia cada texto e ordene as perguntas sobre ele, algumas de cada vez. Quando elas têm a mesma resposta, esta aparece destacada no texto.

    Em cada critério, dê um lugar a cada pergunta, sendo 1 o da melhor. Perguntas igualmente boas ficam no mesmo lugar. A ordem em que aparecem não significa nada. Use apenas o texto, e não o que já sabe.

    O seu trabalho é guardado após cada tela, e é possível voltar para corrigi-lo.
  keys: Tecle um lugar para cada pergunta e depois Enter. ? significa “não sei avaliar” e Backspace volta uma linha.
  attention_check: Este é um teste de atenção. Dê o lugar 1 apenas à pergunta {value}, em todos os critérios.
  prompt: Ordene as perguntas. As equivalentes podem ficar no mesmo lugar.
  place_of: Lugar da pergunta {number}
  best: Melhor
  worst: Pior
  practice_expected: "Nós daríamos o primeiro lugar à pergunta: {ratings}."
  practice_right: Nós daríamos o primeiro lugar à mesma pergunta.

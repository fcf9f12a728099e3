fluency:
  title: Fluência
  definition: A pergunta soa natural, como a faria um falante fluente?
  labels: [Ilegível, Muito estranha, Algo estranha, Quase natural, Natural]
relevance:
  title: Relevância
  definition: A pergunta trata do que o texto diz?
  labels: [Sem relação, Pouca relação, Alguma relação, Muita relação, Total relação]
answerability:
  title: Possibilidade de resposta
  definition: É possível responder à pergunta apenas com o texto?
  labels: [De modo algum, Dificilmente, Em parte, Quase toda, Totalmente]
coherence:
  title: Coerência
  definition: Até que ponto a resposta dada corresponde à pergunta?
  labels: [Nada, Pouco, Em parte, Bem, Perfeitamente]
syntax:
  title: Sintaxe
  definition: A pergunta respeita a gramática, seja qual for o seu sentido?
  labels: [Agramatical, Erros graves, Vários erros, Um erro leve, Sem erros]
quality:
  title: Qualidade
  definition: É uma pergunta boa e compreensível? Ignore se o tema lhe interessa.
  labels: [Muito fraca, Fraca, Razoável, Boa, Excelente]
clarity:
  title: Clareza
  definition: Fica claro o que a pergunta quer saber?
  labels: [Obscura, Muito vaga, Algo vaga, Quase clara, Clara]
conciseness:
  title: Concisão
  definition: A pergunta evita palavras desnecessárias e repetições?
  labels: [Muito prolixa, Prolixa, Algo prolixa, Quase concisa, Concisa]
consistency:
  title: Consistência
  definition: O que a pergunta afirma ou pressupõe está de acordo com o texto?
  labels: [Contradiz o texto, Pouco, Em parte, Quase tudo, Totalmente]
answer_consistency:
  title: Consistência da resposta
  definition: A resposta dada é a resposta certa à pergunta?
  labels: [Errada, Quase toda errada, Certa em parte, Quase toda certa, Certa]
well_formed:
  title: Bem formada
  definition: A pergunta é gramatical e faz sentido?
  labels: [Não, "Com falhas, mas compreensível", Sim]
relevant:
  title: Relevante
  definition: A pergunta trata do texto?
  labels: [Não, Sim]
answer_valid:
  title: Resposta válida
  definition: A resposta dada responde corretamente à pergunta?
  labels: [Não, Em parte, Sim]
distractor_quality:
  title: Distratores
  definition: As opções erradas são plausíveis e, ainda assim, claramente erradas?
  labels: [Muito fracos, Fracos, Razoáveis, Bons, Excelentes]
guess:
  kind: answer
  title: Palpite
  definition: Você ainda não viu o texto. Que resposta parece mais provável?
  hides: [passage, answer]
answer:
  kind: answer
  title: Resposta
  definition: Qual é a resposta certa à pergunta?
error_spans:
  kind: spans
  title: Erros marcados
  definition: Marque cada erro da pergunta, com o mínimo de palavras que o mostre. Se faltar uma palavra, marque a vizinha.
  labels: [Gramática ou ortografia, Vago, Palavras desnecessárias, Contradiz o texto, Não está no texto, Entrega a resposta, Outro]
evidence:
  kind: spans
  target: passage
  title: Evidência
  definition: Marque as palavras do texto necessárias para responder à pergunta. Se ele não der a resposta, não marque nada.
rewrite:
  kind: edit
  title: Reescrita
  definition: Mude o mínimo possível para que esta seja uma pergunta correta e clara sobre o texto.
question_errors:
  kind: multiple
  title: Erros
  definition: O que há de errado com a pergunta? Marque tudo o que se aplica.
  labels: [Linguagem, Não é pergunta, Vaga, Prolixa, Fora do tema, Afirmação falsa, Sem resposta, Entrega a resposta]
  descriptions:
    - Tem erros de gramática, de ortografia ou de escolha de palavras.
    - É uma afirmação ou um fragmento, e não pergunta nada.
    - Pode ter vários sentidos, ou não fica claro a que se refere.
    - Repete-se, ou tem palavras desnecessárias.
    - Não trata do texto.
    - Afirma ou pressupõe algo que o texto contradiz.
    - Trata do texto, mas a resposta não está nele.
    - As próprias palavras revelam a resposta.
bloom_level:
  kind: choice
  title: Nível de Bloom
  definition: Qual é a coisa mais exigente que o leitor precisa fazer para responder à pergunta?
  labels: [Lembrar, Compreender, Aplicar, Analisar, Avaliar, Criar]
  descriptions:
    - Recordar ou localizar um fato mencionado.
    - Explicar, resumir ou comparar ideias com as próprias palavras.
    - Usar uma regra ou um método num caso novo.
    - Descobrir como partes, causas ou pressupostos se relacionam.
    - Fazer um julgamento e defendê-lo com razões.
    - Propor algo novo, como um plano ou uma hipótese.

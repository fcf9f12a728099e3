fluency:
  title: Fluidez
  definition: ¿Suena natural la pregunta, como la haría alguien que domina el idioma?
  labels: [Ilegible, Muy forzada, Algo forzada, Casi natural, Del todo natural]
relevance:
  title: Pertinencia
  definition: ¿Trata la pregunta de lo que dice el texto?
  labels: [Sin relación, Poca relación, En parte, En gran parte, Del todo]
answerability:
  title: Posibilidad de respuesta
  definition: ¿Se puede responder a la pregunta solo con el texto?
  labels: [En absoluto, Apenas, En parte, En gran parte, Del todo]
coherence:
  title: Coherencia
  definition: ¿Hasta qué punto encaja con la pregunta la respuesta dada?
  labels: [Nada, Mal, En parte, Bien, A la perfección]
syntax:
  title: Sintaxis
  definition: ¿Es gramatical la pregunta, signifique lo que signifique?
  labels: [Agramatical, Errores graves, Varios errores, Un error leve, Sin errores]
quality:
  title: Calidad
  definition: ¿Es una pregunta buena y comprensible? No tenga en cuenta si el tema le interesa.
  labels: [Muy mala, Mala, Regular, Buena, Excelente]
clarity:
  title: Claridad
  definition: ¿Queda claro qué se pregunta?
  labels: [Confusa, Muy vaga, Algo vaga, Casi clara, Del todo clara]
conciseness:
  title: Concisión
  definition: ¿Está la pregunta libre de palabras innecesarias y de repeticiones?
  labels: [Muy prolija, Prolija, Algo prolija, Casi concisa, Concisa]
consistency:
  title: Fidelidad al texto
  definition: ¿Concuerda con el texto lo que la pregunta afirma o supone?
  labels: [Lo contradice, Apenas, En parte, En gran parte, Del todo]
answer_consistency:
  title: Acierto de la respuesta
  definition: ¿Es la respuesta dada la respuesta correcta a la pregunta?
  labels: [Incorrecta, Más bien incorrecta, Correcta en parte, Casi correcta, Correcta]
well_formed:
  title: Bien formada
  definition: ¿Es la pregunta gramatical y tiene sentido?
  labels: ["No", "Con fallos, pero se entiende", Sí]
relevant:
  title: Pertinente
  definition: ¿Trata la pregunta del texto?
  labels: ["No", Sí]
answer_valid:
  title: Respuesta válida
  definition: ¿Responde correctamente a la pregunta la respuesta dada?
  labels: ["No", En parte, Sí]
distractor_quality:
  title: Calidad de los distractores
  definition: ¿Son las opciones incorrectas verosímiles y, aun así, claramente incorrectas?
  labels: [Muy malos, Malos, Regulares, Buenos, Excelentes]
guess:
  kind: answer
  title: Conjetura
  definition: No ha visto el texto. ¿Qué respuesta le parece más probable?
  hides: [passage, answer]
answer:
  kind: answer
  title: Respuesta
  definition: ¿Cuál es la respuesta correcta a la pregunta?
error_spans:
  kind: spans
  title: Errores marcados
  definition: Marque cada error de la pregunta, con las palabras justas para señalarlo. Si falta una palabra, marque la de al lado.
  labels: [Gramática u ortografía, Vaguedad, Palabras de más, Contradice el texto, No está en el texto, Revela la respuesta, Otro]
evidence:
  kind: spans
  target: passage
  title: Fundamento
  definition: Marque las palabras del texto que hacen falta para responder a la pregunta. Si el texto no da la respuesta, no marque nada.
rewrite:
  kind: edit
  title: Reescritura
  definition: Cambie lo mínimo necesario para que sea una pregunta correcta y clara sobre el texto.
question_errors:
  kind: multiple
  title: Errores
  definition: ¿Qué falla en la pregunta? Marque todo lo que corresponda.
  labels: [Lengua, No es una pregunta, Vaga, Prolija, Fuera de tema, Afirmación falsa, Sin respuesta, Revela la respuesta]
  descriptions:
    - Tiene fallos de gramática, de ortografía o de vocabulario.
    - Es una afirmación o un fragmento, y no pregunta nada.
    - Puede significar varias cosas, o no está claro a qué se refiere.
    - Se repite, o tiene palabras que no necesita.
    - No trata del texto.
    - Afirma o supone algo que el texto contradice.
    - Trata del texto, pero la respuesta no está en él.
    - Sus propias palabras revelan la respuesta.
bloom_level:
  kind: choice
  title: Nivel de Bloom
  definition: ¿Qué es lo más exigente que debe hacer un lector para responder a la pregunta?
  labels: [Recordar, Comprender, Aplicar, Analizar, Evaluar, Crear]
  descriptions:
    - Recordar o localizar un dato explícito.
    - Explicar, resumir o comparar ideas con sus propias palabras.
    - Usar una regla o un método en un caso nuevo.
    - Deducir cómo se relacionan partes, causas o supuestos.
    - Emitir un juicio y defenderlo con razones.
    - Proponer algo nuevo, como un plan o una hipótesis.

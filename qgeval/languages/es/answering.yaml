title: Responda a preguntas sobre textos breves
instructions: |-
  Responderá a preguntas, casi todas sobre textos breves. Ponemos a prueba las preguntas, no a usted, y algunas tienen fallos.

  Puede que le pidamos que adivine primero, antes de ver el texto. Cuando se muestre, responda según el texto y no según lo que ya sabe. No consulte ninguna otra fuente.

  Después, puede que le mostremos la respuesta prevista y le pidamos que juzgue la pregunta. Su trabajo se guarda después de cada pregunta.
keys: Pulse el número de su opción y luego Intro. Retroceso sube un paso.
hidden_passage: Por ahora no se muestra el texto.
attention_check: "Esta es una prueba de atención. Dé esta respuesta: {value}"
reveal: Ahora verá más información sobre estas preguntas. Después, no podrá cambiar las respuestas que ha dado hasta ahora.
practice_right: Es lo que esperábamos.
no_option_fits: No hay una única opción correcta
unanswerable: La pregunta no se puede responder
no_idea: No tengo ni idea
type_answer: Su respuesta, en pocas palabras
answer_missing: Escriba una respuesta, o marque la casilla.

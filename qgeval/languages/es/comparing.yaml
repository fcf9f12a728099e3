all:
  title: Compare preguntas sobre textos breves
  attention_check: Esta es una prueba de atención. Elija la pregunta {value} como la mejor en todos los criterios.
  numbered_question: Pregunta {number}
  practice_right: Nosotros elegiríamos lo mismo.
  hidden_passage: Juzgue las preguntas por sí solas. Por ahora no se muestra el texto.
pairwise:
  instructions: |-
    Lea cada texto y compare después las preguntas sobre él, de dos en dos. Cuando comparten respuesta, esta aparece resaltada en el texto.

    En cada criterio, elija la pregunta que mejor lo cumpla. Si son igual de buenas o igual de malas, elija «Más o menos iguales». El orden no significa nada. Use solo el texto, no lo que ya sabe.

    Su trabajo se guarda después de cada par, y puede volver atrás para corregirlo.
  keys: Pulse 1 o 2 para la mejor pregunta, o 0 si son más o menos iguales, y luego Intro. ? significa «no puedo valorarlo» y Retroceso sube un criterio.
  prompt: ¿Qué pregunta es mejor?
  first_is_better: La primera es mejor
  second_is_better: La segunda es mejor
  tie: Más o menos iguales
best_worst:
  instructions: |-
    Lea cada texto y compare después las preguntas sobre él, unas pocas cada vez. Cuando comparten respuesta, esta aparece resaltada en el texto.

    En cada criterio, elija la pregunta que mejor lo cumpla y la que peor lo cumpla. Si todas son igual de buenas o igual de malas, elija «Sin diferencia» en ambos casos. El orden no significa nada. Use solo el texto, no lo que ya sabe.

    Su trabajo se guarda después de cada pantalla, y puede volver atrás para corregirlo.
  keys: Pulse el número de la mejor pregunta, el de la peor y luego Intro. 0 significa «sin diferencia», ? «no puedo valorarlo» y Retroceso sube una fila.
  prompt: ¿Qué pregunta es la mejor y cuál la peor?
  best_question: La mejor pregunta
  worst_question: La peor pregunta
  tie: Sin diferencia
  best_is_worst: Elija dos preguntas distintas, o «Sin diferencia» en ambos casos.
  practice_expected: "Nosotros elegiríamos como la mejor: {ratings}."
  practice_right: Nosotros elegiríamos la misma pregunta como la mejor.
ranking:
  instructions: |-
    Lea cada texto y ordene después las preguntas sobre él, unas pocas cada vez. Cuando comparten respuesta, esta aparece resaltada en el texto.

    En cada criterio, dé un puesto a cada pregunta, con el 1 para la mejor. Las preguntas igual de buenas comparten puesto. El orden en que se muestran no significa nada. Use solo el texto, no lo que ya sabe.

    Su trabajo se guarda después de cada pantalla, y puede volver atrás para corregirlo.
  keys: Pulse un puesto para cada pregunta y luego Intro. ? significa «no puedo valorarlo» y Retroceso sube una fila.
  attention_check: Esta es una prueba de atención. Dé el puesto 1 solo a la pregunta {value}, en todos los criterios.
  prompt: Ordene las preguntas. Las que sean iguales pueden compartir puesto.
  place_of: Puesto de la pregunta {number}
  best: Mejor
  worst: Peor
  practice_expected: "Nosotros daríamos el primer puesto a la pregunta: {ratings}."
  practice_right: Nosotros daríamos el primer puesto a la misma pregunta.

title: Valore preguntas sobre textos breves
consent: |-
  Le invitamos a participar en una investigación sobre preguntas escritas por una computadora. Leerá textos breves y valorará preguntas sobre ellos. Le llevará unos {minutes} minutos.

  Guardamos sus valoraciones, sus respuestas y el tiempo que emplea, bajo un seudónimo. Podrán publicarse con ese seudónimo. Si viene de un panel, conservamos su identificador del panel para poder pagarle, y nunca lo publicamos. No guardamos su dirección IP.

  La participación es voluntaria. Puede dejarlo en cualquier momento, y puede retirarse y hacer que se borren sus datos, desde el enlace que hay al pie de cada página.
agree: Acepto participar
decline: No acepto
instructions_title: Instrucciones
instructions: |-
  Lea cada texto y valore después las preguntas sobre él, una por una. Cuando se da una respuesta, aparece resaltada en el texto.

  Juzgue cada pregunta por sí sola, y cada escala por separado: una pregunta puede estar bien escrita y, aun así, no tener respuesta. Use solo el texto, no lo que ya sabe.

  Su trabajo se guarda después de cada pregunta, y puede volver atrás para corregirlo.
keys: Pulse un número para cada escala y luego Intro. ? significa «no puedo valorarlo», + es el punto más alto y Retroceso sube una escala.
ten_key: Cada tecla es una valoración, así que pulse {digit} para el 10.
continue: Continuar
comprehension_title: Compruebe si lo ha entendido
comprehension_retry: No todas las respuestas eran correctas. Lea las instrucciones de abajo e inténtelo una vez más.
questionnaire_title: Sobre usted
optional: opcional
practice_title: Práctica {number} de {total}
practice_right: Su valoración está dentro de lo esperado.
practice_expected: "Nosotros elegiríamos: {ratings}."
passage: Texto
question: Pregunta
answer: Respuesta
options: Opciones
history: Conversación hasta ahora
empty_question: (La pregunta está vacía.)
hidden_passage: Juzgue la pregunta por sí sola. Por ahora no se muestra el texto.
attention_check: Esta es una prueba de atención. Elija {value} en todas las escalas.
cannot_judge: No puedo valorarlo
only_if: Solo si «{criterion}» es {value} o más.
more: Comentar o informar de un problema
comment: Comentario
broken: Este elemento está defectuoso
back: Atrás
next: Siguiente
progress: "{number} de {total}"
time_left: quedan unos {minutes} min
missing: Elija una respuesta.
invalid: Esta respuesta no está entre las opciones.
too_long: Acorte este texto.
reveal_title: ¿Pasamos a la siguiente parte?
reveal: Ahora verá más información sobre estas preguntas. Después, no podrá cambiar las valoraciones que ha dado hasta ahora.
saving: Guardando…
offline: No hay conexión. Sus valoraciones se guardan en este dispositivo y se enviarán cuando vuelva.
unfinished: Su cambio en esta pregunta aún no está guardado. Complételo y continúe.
rated_elsewhere: Ya había valorado esta pregunta, quizá en otra pestaña. Esas valoraciones se han conservado y se muestran aquí. Aún puede cambiarlas.
out_of_date: La página que envió estaba desactualizada, así que no cambió nada. Ahora se encuentra aquí.
feedback_title: Último paso
feedback: ¿Hubo algo que no quedara claro, o hay algo más que quiera decirnos?
finish: Terminar
finished_title: Gracias
finished: Sus valoraciones están guardadas. Ha terminado el estudio.
code: Su código de finalización
exit_code: Código que indica a su panel por qué salió
return: Volver al panel
no_consent_title: No se ha unido al estudio
no_consent: No se ha guardado nada sobre usted. Gracias por su tiempo.
failed_comprehension_title: El estudio termina aquí
failed_comprehension: Las respuestas no coincidían con las instrucciones, así que no puede continuar. Si viene de un panel, devuelva allí el estudio. Esto no es un rechazo.
full_title: El estudio está completo
full: Ya se han valorado todas las preguntas. Gracias por su interés.
busy_title: Ahora mismo no hay plazas libres
busy: Otras personas están trabajando en las preguntas que quedan. Puede que pronto se libere una plaza, así que vuelva a intentarlo más tarde.
too_many_title: Vuelva a intentarlo más tarde
too_many: Muchas personas acaban de unirse desde su red. Vuelva a intentarlo dentro de un cuarto de hora.
paused_title: El estudio está en pausa
paused: Por ahora no admite nuevos participantes. Vuelva a intentarlo más tarde.
closed_title: El estudio está cerrado
closed: Ya no admite participantes. Gracias por su interés.
refused_title: Este enlace no permite entrar
refused: El enlace está incompleto o no corresponde a este estudio. Ábralo de nuevo desde su invitación o su panel.
took_part_title: Ya ha participado
took_part: Este estudio es solo para quienes no han participado en él ni en uno anterior.
once: Cada persona puede participar una sola vez.
someone_else: Soy otra persona
barred_title: Esta página es de otra persona
barred: Otra persona ha usado este navegador para el estudio desde que se abrió esta página, así que ya no se abre aquí. Si la página es suya, abra su dirección en una ventana privada o en otro navegador. No se ha perdido nada de lo guardado.
same_browser_title: No hay preguntas nuevas para este navegador
same_browser: Las preguntas que quedan ya se mostraron a alguien en este navegador. Si no fue usted, use otro dispositivo u otro navegador.
leave: Dejarlo o retirarse
leave_text: Si lo deja, su plaza se ofrecerá a otra persona. Sus valoraciones se conservan, y puede volver para terminar. Si se retira, sus valoraciones y respuestas se borran para siempre, y solo se conserva el registro necesario para pagarle.
stop: Dejar de participar
withdraw: Retirarme y borrar mis datos
stay: Volver al estudio
stopped_title: Ha dejado el estudio
stopped: Gracias por su tiempo.
resume_text: Si cambia de opinión, puede seguir donde lo dejó. Guarde la dirección de esta página para hacerlo más tarde.
resume: Seguir con el estudio
withdrawn_title: Se ha retirado
withdrawn: Sus valoraciones y respuestas se han borrado.
preview: Vista previa. Nada de lo que introduzca aquí cuenta.
attention_category: Esta es una prueba de atención. En «{criterion}», elija solo «{value}».
attention_text: Esta es una prueba de atención. En «{criterion}», escriba solo el número {value}.
none_applies: Ninguna de estas
missing_categories: Marque todas las que correspondan, o indique que ninguna corresponde.
missing_text: Escriba su respuesta.
several_keys: Cada número marca o desmarca una casilla. Pulse Intro cuando termine.
text_keys: Escriba su respuesta y pulse Intro. Mayús+Intro empieza una línea nueva.
mark_question: En la pregunta, arrastre sobre las palabras, o toque la primera y luego la última.
mark_passage: En el texto, arrastre sobre las palabras, o toque la primera y luego la última.
mark_keys: O muévase con las flechas y pulse Espacio en la primera y en la última palabra. Supr quita una marca.
mark_tag_keys: Después, los números eligen en sus listas.
mark_typing: Escriba o pegue las palabras. Si aparecen más de una vez, indique 1 para la primera, 2 para la segunda, y así sucesivamente.
mark_more: Quiero más filas al pulsar Siguiente
mark_more_rows: Aquí tiene más filas. Pulse Siguiente cuando lo haya marcado todo.
mark_words: Palabras que marcar
mark_occurrence: ¿Qué aparición?
mark_remove: Quitar esta marca
mark_nothing: Nada que marcar
mark_missing: Marque algunas palabras, o elija una de las casillas de abajo.
mark_not_found: El texto no contiene estas palabras. Cópielas exactamente.
mark_ambiguous: Estas palabras aparecen más de una vez. Indique el número de la aparición a la que se refiere.
mark_select: Estas palabras aparecen más de una vez. Márquelas en el propio texto.
mark_untagged: Elija una opción en cada lista junto a las palabras marcadas.
one_answer: Estas respuestas se contradicen. Deje solo una.
mark_category: Categoría
mark_severity: Gravedad
mark_minor: Leve
mark_major: Grave
mark_severities: Un error grave cambia u oculta el significado. Los demás son leves.
attention_mark: Esta es una prueba de atención. En «{criterion}», marque solo el número {value} de esta frase.
attention_mark_passage: Esta es una prueba de atención. En «{criterion}», marque solo «{value}», cerca del principio del texto.
attention_edit: Esta es una prueba de atención. En «{criterion}», borre el número {value} de esta frase.
practice_spans: "Nosotros marcaríamos: {ratings}."
practice_spans_none: Nosotros no marcaríamos nada.
practice_edit: "Nosotros la reescribiríamos así: {ratings}."
practice_edit_none: Nosotros no cambiaríamos nada.
edit_keys: Pulse Tab para reescribir la pregunta, e Intro cuando esté bien.
edit_nothing: No necesita cambios
edit_missing: Reescriba la pregunta, o elija una de las casillas de abajo.

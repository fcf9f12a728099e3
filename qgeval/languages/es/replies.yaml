as_list: Escribe {count} preguntas distintas de este tipo, en una lista numerada y nada más.
as_json: >-
  Escribe {count} de este tipo, de opción múltiple con cuatro opciones. Responde solo con JSON,
  donde "answer" es el texto de la opción correcta:

question_label: p|preguntas?|enunciado
label_kind: la|una|posible|sugerida|generada|final|primera|segunda|tercera
passage_label: texto|fragmento
answer_label: r|respuesta([_ ](correcta|esperada))?|opción[_ ]correcta
final_label: respuesta final
options_label: opciones|alternativas
opening: ¡?(claro|por supuesto|desde luego|aquí tienes|aquí está|aquí están|aquí van?|aquí tiene|aquí te dejo|he aquí)
proposing: es|sería|ser
comment: esta pregunta|la respuesta es
closing: espero que|¿quieres que|¿te gustaría|si necesitas|avísame|nota|explicación
stand_in: una|otra|un ejemplo|una (sugerencia|opción|idea|posibilidad)|para (ti|usted)
suggesting: (se )?(puedes?|podrías?|podemos|podríamos) preguntar|(te )?(sugiero|propongo)
grounding: >-
  (bas(ándome|ándose|ado|ada) en|con base en|según|de acuerdo con|a partir de) ?(el|l|la) (texto|fragmento|pasaje|información)( (anterior|proporcionad[oa]|dad[oa]))?
heading: >-
  opción|versión|alternativa|ejemplo|sugerencia|fácil|medi[oa]|difícil|sencilla|detallada|inferencia|inferencial|comprensión|análisis
instructing: verdadero|sí|rellena|completa|elige|nombra|explica|describe|resuelve|calcula|traduce
declining: "\
  (lo (siento|lamento)( mucho)?|disculp[ae]|perdón|mis disculpas)(?=[,.!]| pero| no)|lamento (no|informar\\w*|decir\\w*)|\
  (como|soy) (una? )?(ia|inteligencia artificial|modelo de (lenguaje|ia))|\
  (yo )?no (puedo|podré|pude|soy capaz|me es posible|estoy en condiciones|tengo (suficiente|información|acceso)|encuentro)|\
  no (es posible|se puede) (crear|generar|formular|elaborar|escribir|hacer)|\
  (el|la|est?[ea]) (texto|fragmento|pasaje|respuesta)( \\S+){0,3}? \
  no (se )?(menciona|contiene|proporciona|incluye|ofrece|indica|aparece|encuentra|está)|\
  no hay (suficiente|información|mención|texto)|no (has|se ha) (proporcionado|incluido)|olvidaste|\
  (por favor,? |¿?podrías? |¿?puedes? )(proporcion|envi|compart)\\w+ el (texto|fragmento)"
linking: lamentablemente|desafortunadamente|por desgracia|sin embargo|pero|así que|porque|hola|parece que|me temo que
offering: >-
  ayud\w+|solicitud|petición|puedo|otra cosa|algo más|gustaría|quieres?|deseas?|prefieres?|podrías?|puedes?,? (por favor,? )?(proporcionar|enviar|compartir|verificar|confirmar|aclarar)\w*
negation: no|ningún|ninguna|imposible
own_work: >-
  puedo|me siento|prefiero|tu (mensaje|solicitud|petición)|(cre|gener|formul|elabor)ar (\w+ ){0,2}preguntas?

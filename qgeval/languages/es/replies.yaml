as_list: Escribe {count} preguntas distintas de este tipo, en una lista numerada y nada más.
as_json: >-
  Escribe {count} de este tipo, de opción múltiple con cuatro opciones. Responde solo con JSON,
  donde "answer" es el texto de la opción correcta:

question_label: p|preguntas?|enunciado
label_kind: la|una|posible|sugerida|generada|final
passage_label: texto|fragmento
answer_label: r|respuesta([_ ](correcta|esperada))?|opción[_ ]correcta
options_label: opciones|alternativas
opening: ¡?(claro|por supuesto|desde luego|aquí tienes|aquí está|aquí están|aquí va|he aquí)
proposing: es|sería|ser
comment: esta pregunta|la respuesta es
closing: espero que|¿quieres que|¿te gustaría|si necesitas|avísame|nota|explicación
declining: lo siento,? (pero )?no|no puedo

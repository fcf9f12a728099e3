as_list: Escreva {count} perguntas diferentes desse tipo, numa lista numerada e nada mais.
as_json: >-
  Escreva {count} desse tipo, de múltipla escolha com quatro alternativas. Responda apenas com
  JSON, em que "answer" é o texto da alternativa correta:

question_label: p|perguntas?|questão|questões|enunciado
label_kind: a|uma|possível|sugerida|gerada|final
passage_label: texto|trecho
answer_label: r|gabarito|resposta([_ ](correta|certa|esperada))?|alternativa[_ ]correta
options_label: opções|alternativas
opening: claro|certo|certamente|com certeza|aqui está|aqui estão|aqui vai|eis|segue|seguem
proposing: é|seria|ser
comment: es[st]a pergunta|a resposta é
closing: espero que|quer que eu|gostaria que eu|deseja|se precisar|se quiser|nota|observação|explicação
declining: (desculpe|lamento|sinto muito),? (mas )?não|não posso

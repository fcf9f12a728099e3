as_list: Escreva {count} perguntas diferentes desse tipo, numa lista numerada e nada mais.
as_json: >-
  Escreva {count} desse tipo, de múltipla escolha com quatro alternativas. Responda apenas com
  JSON, em que "answer" é o texto da alternativa correta:

question_label: p|perguntas?|questão|questões|enunciado
label_kind: a|uma|possível|sugerida|gerada|final|primeira|segunda|terceira
passage_label: texto|trecho
answer_label: r|gabarito|resposta([_ ](correta|certa|esperada))?|alternativa[_ ]correta
final_label: resposta final
options_label: opções|alternativas
opening: claro|certo|certamente|com certeza|aqui está|aqui estão|aqui vai|aqui vão|aqui tem|que tal( es[st]a)?|eis|segue|seguem
proposing: é|seria|ser
comment: es[st]a pergunta|a resposta é
closing: espero que|quer que eu|gostaria que eu|deseja|se precisar|se quiser|nota|observação|explicação
stand_in: uma|outra|um exemplo|uma (sugestão|opção|ideia|possibilidade)|para (você|si|ti)
suggesting: (você )?(pode|podes|poderia|podemos|pode-se|poderíamos) perguntar|sugiro|eu perguntaria
grounding: >-
  (com base n|basead[oa] n|de acordo com |segundo |a partir d)(o|a|as) (texto|trecho|passagem|informações)( (acima|fornecid\w+|apresentad\w+))?
heading: >-
  opção|versão|alternativa|exemplo|sugestão|fácil|médi[oa]|difícil|simples|detalhada|inferência|inferencial|compreensão|análise
instructing: verdadeiro|certo ou|sim|preencha|complete|escolha|cite|explique|descreva|resolva|calcule|traduza
declining: "\
  (me )?(desculp[ea](-me)?|lamento|sinto muito|perdão)(?=[,.!]| mas| não| informar)|peço (\\w+ )?desculpas?|\
  (como|sou) (uma? )?(ia|inteligência artificial|modelo de (linguagem|ia))|\
  (eu )?não (posso|consigo|consegui|poderei|vou poder|sou capaz|tenho (como|informaç\\w+|acesso)|encontrei)|\
  não (é|foi|será) possível (criar|gerar|formular|elaborar|escrever|fazer|atender)|\
  (o|a|es[st][ea]) (texto|trecho|passagem|resposta)( \\S+){0,3}? \
  não (menciona|contém|fornece|traz|apresenta|inclui|informa|aparece|consta|está|foi)|\
  não há (informaç\\w+|menção|texto)|você (não (forneceu|enviou|incluiu)|esqueceu)|\
  (por favor,? |poderia |pode )(forne[cç]|envi|compartilh)\\w+ o (texto|trecho)"
linking: infelizmente|no entanto|porém|mas|portanto|pois|porque|olá|parece que|receio que
offering: >-
  ajud\w+|pedido|solicitação|posso|outra coisa|algo mais|gostaria|quer|prefere|poderia|pode,? (por favor,? )?(me )?(fornecer|envi(ar|á-l[oa])|compartilhar|partilhar|verificar|confirmar|esclarecer)
negation: não|nenhuma?|impossível
own_work: >-
  posso|consigo ajudar|me sinto|prefiro|(sua|tua) (mensagem|solicitação)|(seu|teu) pedido|(cri|ger|formul|elabor)ar (\w+ ){0,2}(perguntas?|questão|questões)

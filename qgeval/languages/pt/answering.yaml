title: Responda a perguntas sobre textos curtos
instructions: |-
  Você vai responder a perguntas, quase todas sobre textos curtos. O que está em teste são as perguntas, e não você, e algumas têm defeitos.

  Talvez lhe peçamos primeiro um palpite, antes de ver o texto. Quando ele aparecer, responda com base no texto, e não no que já sabe. Não consulte outras fontes.

  Depois, talvez lhe mostremos a resposta pretendida e peçamos que avalie a pergunta. O seu trabalho é guardado após cada pergunta.
keys: Tecle o número da sua escolha e depois Enter. Backspace volta um passo.
hidden_passage: Por enquanto, o texto não é mostrado.
attention_check: "Este é um teste de atenção. Dê isto como resposta: {value}"
reveal: Agora você verá mais sobre estas perguntas. Depois disso, não poderá alterar as respostas que já deu.
practice_right: Era o que esperávamos.
no_option_fits: Não há uma única opção certa
unanswerable: Não é possível responder à pergunta
no_idea: Não faço ideia
type_answer: A sua resposta, em poucas palavras
answer_missing: Digite uma resposta ou marque a caixa.

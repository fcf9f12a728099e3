title: Avalie perguntas sobre textos curtos
consent: |-
  Este é um convite para participar de um estudo sobre perguntas escritas por computador. Você vai ler textos curtos e avaliar perguntas sobre eles. A tarefa leva cerca de {minutes} minutos.

  Guardamos as suas avaliações, as suas respostas e o tempo gasto, sob um pseudônimo. Esses dados podem ser publicados sob esse pseudônimo. Se você vem de um painel, guardamos o seu identificador para o pagamento e nunca o publicamos. Não guardamos o seu endereço IP.

  A participação é voluntária. Você pode parar a qualquer momento, ou retirar-se e ter os seus dados apagados, pelo link no fim de cada página.
agree: Aceito participar
decline: Não aceito
instructions_title: Instruções
instructions: |-
  Leia cada texto e avalie as perguntas sobre ele, uma de cada vez. Quando há uma resposta, ela aparece destacada no texto.

  Avalie cada pergunta por si só e cada escala em separado: uma pergunta pode estar bem escrita e não ter resposta. Use apenas o texto, e não o que já sabe.

  O seu trabalho é guardado após cada pergunta, e é possível voltar para corrigi-lo.
keys: Tecle um número para cada escala e depois Enter. ? significa “não sei avaliar”, + é o ponto mais alto e Backspace volta uma escala.
ten_key: Cada tecla é uma avaliação, por isso tecle {digit} para 10.
continue: Continuar
comprehension_title: Verifique se compreendeu
comprehension_retry: Nem todas as respostas estavam certas. Leia as instruções abaixo e tente mais uma vez.
questionnaire_title: Sobre você
optional: opcional
practice_title: Treino {number} de {total}
practice_right: A sua avaliação está dentro do esperado.
practice_expected: "Nós escolheríamos: {ratings}."
passage: Texto
question: Pergunta
answer: Resposta
options: Opções
history: Conversa até aqui
empty_question: (A pergunta está vazia.)
hidden_passage: Avalie a pergunta por si só. Por enquanto, o texto não é mostrado.
attention_check: Este é um teste de atenção. Escolha {value} em todas as escalas.
attention_category: Este é um teste de atenção. Em “{criterion}”, escolha apenas “{value}”.
attention_text: Este é um teste de atenção. Em “{criterion}”, escreva apenas o número {value}.
none_applies: Nenhuma destas
missing_categories: Marque todas as opções que se aplicam, ou indique que nenhuma se aplica.
missing_text: Escreva a sua resposta.
several_keys: Cada número marca ou desmarca uma opção. Tecle Enter quando terminar.
text_keys: Escreva a sua resposta e tecle Enter. Shift+Enter começa uma nova linha.
cannot_judge: Não sei avaliar
only_if: Apenas se “{criterion}” for {value} ou mais.
more: Comentar ou relatar um problema
comment: Comentário
broken: Este item tem um defeito
back: Voltar
next: Seguinte
progress: "{number} de {total}"
time_left: faltam cerca de {minutes} min
missing: Escolha uma resposta.
invalid: Esta resposta não é uma das opções.
too_long: Encurte este texto.
mark_question: Na pergunta, arraste sobre as palavras, ou toque na primeira e depois na última.
mark_passage: No texto, arraste sobre as palavras, ou toque na primeira e depois na última.
mark_keys: Ou use as setas e tecle Espaço na primeira e na última palavra. Delete remove uma marcação.
mark_tag_keys: Depois, os números escolhem nas listas.
mark_typing: Digite ou cole as palavras. Se aparecerem mais de uma vez, indique 1 para a primeira vez, 2 para a segunda, e assim por diante.
mark_more: Quero mais linhas ao avançar
mark_more_rows: Aqui estão mais linhas. Avance quando tiver marcado tudo.
mark_words: Palavras a marcar
mark_occurrence: Qual vez?
mark_remove: Remover esta marcação
mark_nothing: Nada a marcar
mark_missing: Marque algumas palavras ou escolha uma das caixas abaixo.
mark_not_found: O texto não tem essas palavras. Copie-as exatamente.
mark_ambiguous: Essas palavras aparecem mais de uma vez. Indique o número da vez a que você se refere.
mark_select: Essas palavras aparecem mais de uma vez. Marque-as no próprio texto.
mark_untagged: Escolha uma opção em cada lista ao lado das palavras marcadas.
one_answer: Essas respostas se contradizem. Mantenha apenas uma.
mark_category: Categoria
mark_severity: Gravidade
mark_minor: Leve
mark_major: Grave
mark_severities: Um erro grave muda ou esconde o sentido. Os outros são leves.
attention_mark: Este é um teste de atenção. Em “{criterion}”, marque apenas o número {value} nesta frase.
attention_mark_passage: Este é um teste de atenção. Em “{criterion}”, marque apenas “{value}”, perto do início do texto.
attention_edit: Este é um teste de atenção. Em “{criterion}”, apague o número {value} desta frase.
practice_spans: "Nós marcaríamos: {ratings}."
practice_spans_none: Nós não marcaríamos nada.
practice_edit: "Nós reescreveríamos: {ratings}."
practice_edit_none: Nós não mudaríamos nada.
edit_keys: Tecle Tab para reescrever a pergunta, e Enter quando ela estiver certa.
edit_nothing: Não precisa mudar
edit_missing: Reescreva a pergunta ou escolha uma das caixas abaixo.
reveal_title: Podemos passar à parte seguinte?
reveal: Agora você verá mais informações sobre estas perguntas. Depois disso, não poderá alterar as avaliações que já fez.
saving: Guardando…
offline: Sem conexão. As suas avaliações ficam neste aparelho e serão enviadas quando ela voltar.
unfinished: A sua alteração nesta pergunta ainda não foi guardada. Complete-a e continue.
rated_elsewhere: Você já tinha avaliado esta pergunta, talvez em outra aba. Essas avaliações foram mantidas e aparecem aqui. Ainda pode alterá-las.
out_of_date: A página que você enviou estava desatualizada, por isso nada mudou. É aqui que você está agora.
feedback_title: Último passo
feedback: Algo não ficou claro, ou há mais alguma coisa que queira nos dizer?
finish: Concluir
finished_title: Agradecemos a sua participação
finished: As suas avaliações foram guardadas. Você concluiu o estudo.
code: O seu código de conclusão
exit_code: Código que indica ao seu painel por que você saiu
return: Voltar ao painel
no_consent_title: Você não entrou no estudo
no_consent: Nada foi guardado sobre você. Agradecemos o seu tempo.
failed_comprehension_title: O estudo termina aqui
failed_comprehension: As respostas não corresponderam às instruções, por isso não é possível continuar. Se você veio de um painel, devolva lá o estudo. Isto não é uma rejeição.
full_title: O estudo está completo
full: Todas as perguntas já foram avaliadas. Agradecemos o seu interesse.
busy_title: Não há vagas neste momento
busy: Outras pessoas estão avaliando as perguntas restantes. Pode abrir uma vaga em breve; tente mais tarde.
too_many_title: Tente mais tarde
too_many: Muitas pessoas acabam de entrar a partir da sua rede. Tente de novo daqui a quinze minutos.
paused_title: O estudo está em pausa
paused: De momento não aceitamos novos participantes. Tente mais tarde.
closed_title: O estudo foi encerrado
closed: Já não aceitamos participantes. Agradecemos o seu interesse.
refused_title: Este link não dá acesso
refused: O link está incompleto ou não é deste estudo. Abra-o de novo a partir do seu convite ou do seu painel.
took_part_title: Você já participou
took_part: Este estudo é apenas para quem não participou dele nem de um anterior.
once: Cada pessoa só pode participar uma vez.
someone_else: Sou outra pessoa
barred_title: Esta página é de outra pessoa
barred: Outra pessoa usou este navegador para o estudo depois que esta página foi aberta, por isso ela já não abre aqui. Se a página é sua, abra o endereço dela numa janela privada ou em outro navegador. Nada do que foi salvo se perdeu.
same_browser_title: Não há perguntas novas para este navegador
same_browser: As perguntas que restam já foram dadas a alguém neste navegador. Se não foi você, use outro aparelho ou navegador.
leave: Parar ou retirar-se
leave_text: Se parar, a sua vaga é oferecida a outra pessoa. As avaliações que fez são mantidas, e você pode voltar para terminar. Se se retirar, as suas avaliações e respostas são apagadas de vez, e fica apenas o registro necessário ao pagamento.
stop: Parar de participar
withdraw: Retirar-me e apagar os meus dados
stay: Voltar ao estudo
stopped_title: Você parou
stopped: Agradecemos o seu tempo.
resume_text: Se mudar de ideia, pode continuar de onde parou. Guarde o endereço desta página para fazer isso mais tarde.
resume: Continuar, afinal
withdrawn_title: Você se retirou
withdrawn: As suas avaliações e respostas foram apagadas.
preview: Pré-visualização. Nada do que fizer aqui conta.

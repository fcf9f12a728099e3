# What a team's annotators read, in place of wording.yaml's texts or besides them.
consent: |-
  Este é um convite para participar de um estudo sobre perguntas escritas por computador. Você vai ler textos curtos e avaliar perguntas sobre eles. Pode trabalhar em quantas sessões quiser, em qualquer dispositivo. Não compartilhe este link, pois ele abre o seu trabalho.

  Guardamos as suas avaliações, as suas respostas e o tempo gasto. Os editores do estudo veem esses dados ao lado do seu nome. Eles podem ser publicados, mas só sob um pseudônimo. Não guardamos o seu endereço IP.

  A participação é voluntária. Você pode parar a qualquer momento, ou retirar-se e ter os seus dados apagados, pelo link no fim de cada página.
no_consent: Nada foi guardado. Se mudar de ideia, abra o seu link novamente.
your_tasks: Suas tarefas
task_number: Tarefa {number}
tasks_done: "Feitas: {done} de {total}"
skip: Pular
broken: Sinalizar para o editor
team_keys: S pula e F sinaliza.
is_flagged: Sinalizada
more: Comentar
list_done: Feitas
list_skipped: Puladas
list_flagged: Sinalizadas
list_empty: Não há nenhuma.
later_tasks: Tarefas posteriores
earlier_tasks: Tarefas anteriores
go_to: Número da tarefa
open_task: Abrir
no_tasks: Você não tem tarefas no momento.
locked: Você não pode mudar estas avaliações, porque depois delas viu mais sobre esta pergunta.
reveal: Agora você vai ver mais sobre estas perguntas. Depois disso, não poderá mudar o que acabou de dizer sobre elas. Se pulou alguma, esta parte espera até que você a responda.
finished: Você fez todas as suas tarefas. Ainda pode mudar as suas avaliações até o estudo ser encerrado.
send: Enviar
feedback_saved: O seu comentário foi salvo.
paused: O seu trabalho está salvo. Você poderá continuar por este link quando o estudo for retomado.
closed: O seu trabalho está salvo e não pode mais ser alterado. Agradecemos a sua participação.
failed_comprehension: As respostas não correspondem às instruções, por isso você não pode continuar. Avise o editor do estudo.
removed_title: Você não tem tarefas aqui
removed: O editor retirou você deste estudo.
leave: Retirar-se
leave_text: Para fazer uma pausa, basta fechar a página. O seu trabalho fica salvo, e o seu link leva de volta a ele. Se você se retirar, as suas avaliações e respostas serão apagadas para sempre.

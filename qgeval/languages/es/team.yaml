consent: |-
  Le invitamos a participar en una investigación sobre preguntas escritas por una computadora. Leerá textos breves y juzgará preguntas sobre ellos. Puede trabajar en tantas sesiones como quiera, desde cualquier dispositivo. No comparta este enlace, porque da acceso a su trabajo.

  Guardamos sus valoraciones, sus respuestas y el tiempo que emplea. Los editores del estudio los ven junto a su nombre. Podrán publicarse, pero solo bajo un seudónimo. No guardamos su dirección IP.

  La participación es voluntaria. Puede dejarlo en cualquier momento, y puede retirarse y hacer que se borren sus datos, desde el enlace que hay al pie de cada página.
no_consent: No se ha guardado nada. Si cambia de opinión, vuelva a abrir su enlace.
your_tasks: Sus tareas
task_number: Tarea {number}
tasks_done: "{done} de {total} hechas"
skip: Omitir
broken: Señalar para el editor
is_flagged: Señalada
more: Comentar
list_done: Hechas
list_skipped: Omitidas
list_flagged: Señaladas
list_empty: No hay ninguna.
later_tasks: Tareas posteriores
earlier_tasks: Tareas anteriores
go_to: Número de tarea
open_task: Abrir
no_tasks: Por ahora no tiene tareas.
locked: No puede cambiar estas valoraciones, porque después ha visto más información sobre esta pregunta.
reveal: Ahora verá más información sobre estas preguntas. Después, no podrá cambiar lo que acaba de decir sobre ellas. Si omitió alguna, esto esperará hasta que la haya respondido.
finished: Ha hecho todas sus tareas. Aún puede cambiar sus valoraciones hasta que se cierre el estudio.
send: Enviar
feedback_saved: Sus comentarios están guardados.
paused: Su trabajo está guardado. Podrá continuar desde este enlace cuando se reanude el estudio.
closed: Su trabajo está guardado y ya no se puede cambiar. Gracias.
failed_comprehension: Las respuestas no coincidían con las instrucciones, así que no puede continuar. Comuníqueselo al editor del estudio.
removed_title: No tiene tareas aquí
removed: El editor del estudio le ha retirado de este estudio.
leave: Retirarse
leave_text: Para hacer una pausa, basta con cerrar la página. Su trabajo está guardado, y su enlace le lleva de vuelta a él. Si se retira, sus valoraciones y respuestas se borran para siempre.
team_keys: S omite y F señala.

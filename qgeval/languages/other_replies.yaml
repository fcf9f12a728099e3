# What chat models write around a question, in widely used languages that have no folder.
# The keys are those of en/replies.yaml. A language model wrote these lists.
de:
  question_label: fragen?
  label_kind: die|eine|meine|mögliche|vorgeschlagene
  answer_label: (richtige )?antwort|lösung
  options_label: optionen|antwortmöglichkeiten
  opening: gerne?|natürlich|klar|sicher|selbstverständlich|hier (ist|sind|kommt)
  proposing: ist|wäre|lautet|lauten|sein
  comment: diese frage|die antwort (ist|lautet)
  closing: möchte(n sie|st du)|soll ich|ich hoffe|hinweis|erklärung|begründung
  declining: (es )?tut mir leid|entschuldigung|leider|ich kann .{0,40}(nicht|keine)
  passage_label: text(es)?|abschnitts?
el:
  question_label: ερώτηση|ερωτήσεις
  answer_label: (σωστή )?απάντηση
  opening: βεβαίως|φυσικά|ορίστε|ακολουθ(εί|ούν)
  closing: θέλετε|θα θέλατε|ελπίζω
  declining: λυπάμαι|δεν μπορώ
  passage_label: κείμενο|κειμένου
fa:
  question_label: س[ؤو]ال(ات)?|پرسش
  answer_label: (پاسخ|جواب)( صحیح)?
  opening: البته|حتماً|حتما|در اینجا
  closing: امیدوارم|توضیح
  declining: مت[أا]سفم
  passage_label: متن
fr:
  question_label: questions?
  label_kind: la|une|possible|proposée
  answer_label: (bonne )?réponse( correcte)?
  options_label: choix
  opening: bien sûr|d['’]accord|certainement|absolument|voici|voilà
  proposing: est|serait|être
  comment: cette question|la réponse est
  closing: souhaitez-vous|voulez-vous|veux-tu|j['’]espère|n['’]hésite[sz]?|remarque|explication
  declining: (je suis )?désolée?|je ne peux pas
  passage_label: texte|extrait
he:
  question_label: ה?שאל(ה|ות)
  label_kind: אפשרית|מוצעת
  answer_label: ה?תשובה( ה?נכונה)?
  options_label: אפשרויות
  opening: בטח|כמובן|בוודאי|בשמחה|הנה|להלן
  proposing: היא|תהיה|להיות
  comment: שאלה זו|התשובה היא
  closing: האם תרצ[הי]|אני מקווה|הערה|הסבר
  declining: (אני )?מצטערת?|אינני יכול|איני יכול|אני לא יכול
  passage_label: '[בה]?(טקסט|קטע)'
hi:
  question_label: प्रश्न|सवाल
  answer_label: (सही )?(उत्तर|जवाब)
  opening: ज़रूर|जरूर|बिल्कुल|यहाँ
  closing: क्या आप चाहते|आशा है
  declining: क्षमा करें|मुझे खेद है
  passage_label: पाठ|गद्यांश
id:
  question_label: pertanyaan(nya)?|soal
  answer_label: jawaban(nya)?
  opening: tentu( saja)?|baik|berikut
  proposing: adalah
  closing: apakah anda ingin|semoga|catatan|penjelasan
  declining: (mohon )?maaf|saya tidak (bisa|dapat)
  passage_label: teks
it:
  question_label: domand[ae]
  label_kind: la|una|possibile|proposta
  answer_label: risposta( corretta)?
  options_label: opzioni
  opening: certo|certamente|ecco
  proposing: è|sarebbe|essere
  comment: questa domanda|la risposta è
  closing: vuoi che|desideri|spero|fammi sapere|nota|spiegazione
  declining: mi dispiace|non posso
  passage_label: testo|brano
ja:
  question_label: 質問文?|問題文?|設問|問い?
  answer_label: 答え?|回答|解答|正解
  options_label: 選択肢
  opening: >-
    はい|もちろん(です)?|(承知|了解)(いた)?しました|かしこまりました|以下の質問はいかがでしょうか|以下[がはに]|こちら[がは]
  comment: この質問
  closing: (他に|必要であれば|ご希望)\w*|解説|補足
  declining: (申し訳|すみません)\w*
  passage_label: 文章|本文|テキスト
ko:
  question_label: 질문|문제
  answer_label: 정?답|답변
  options_label: 보기|선택지
  opening: 네|물론(입니다|이죠)|알겠습니다|다음은
  closing: 도움이|해설|참고
  declining: 죄송\w*
  passage_label: 본문|지문|텍스트
nl:
  question_label: vraag|vragen
  label_kind: de|een|mogelijke
  answer_label: (juiste )?antwoord
  opening: natuurlijk|zeker|hier (is|zijn)
  proposing: is|zijn|luidt
  closing: wil je|wilt u|ik hoop|laat het me weten|toelichting
  declining: het spijt me|ik kan .{0,40}(niet|geen)
  passage_label: tekst
pl:
  question_label: pytani[ea]
  answer_label: (poprawna )?odpowiedź
  opening: oczywiście|jasne|oto
  proposing: brzmi|to
  closing: czy chcesz|mam nadzieję|daj znać|wyjaśnienie
  declining: przepraszam|nie mogę
  passage_label: tekstu?|tekście
ru:
  question_label: вопрос(ы|а|ов)?
  label_kind: возможный
  answer_label: (правильный )?ответ
  options_label: варианты( ответа)?
  opening: конечно|хорошо|разумеется|вот
  comment: этот вопрос
  closing: хотите|надеюсь|если нужно|пояснение|примечание
  declining: извините|к сожалению|я не могу
  passage_label: текст[аеу]?
tr:
  question_label: soru(lar)?
  answer_label: (doğru )?(cevap|yanıt)
  options_label: seçenekler
  opening: elbette|tabii( ki)?|işte
  closing: umarım|isterseniz|açıklama
  declining: üzgünüm
  passage_label: metin|metne|metinde

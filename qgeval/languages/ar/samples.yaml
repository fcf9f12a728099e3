# Saved calibrations hold the scores of these four, so they must never change.
passage: بنت ليلى حداد المنارة في عام 1887. أحرق حراسها الزيت، ثم الغاز.
answer: ليلى حداد
reference: من بنى المنارة؟
questions:
- من كان يبني المنارة في عام 1887؟
- متى غادر الحراس، ولماذا؟
- حرق الزيت في في

shortest_question: ما هو؟
everyday_text: >-
  متى تم بناء أول مدرسة في المدينة، وكم كان عدد الطلاب فيها بعد الحرب؟ لا نعرف ذلك، ولكن عدد
  السكان زاد بشكل كبير.
# Multilingual vocabularies spend 1.3 to 1.5, and English ones 3.8 or more.
most_tokens_per_word: 3.0

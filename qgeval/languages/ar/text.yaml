stemmer: arabic
question_mark: ؟
# Short vowels and the stretching stroke.
optional_marks: '[\u064b-\u0652\u0670\u0640]'
articles: '\bال'
# "Dr." and "Prof.".
abbreviations: '(?<!\S)(أ\.)?[دأ]\.$'
# sacrebleu's usual tokeniser leaves Arabic punctuation attached to words.
bleu_tokenizer: intl
and_is_prefix: true
# Normalising makes the name Ali look like the preposition "on".
not_stop_words: [علي, وعلي]
and_word: و
or_word: أو
question_phrases:
  what: ما, ماذا, فما, فماذا, ماهو, ماهي, ماسم, مالذي, بماذا, بم, مم, مما, عم, عما, فيم
  which: أي, أية, بأي, لأي, من أي, أيهما
  who: من هو, من هي, من هم, من الذي, مع من, لمن, ممن
  when: متى, أي عام, أي سنة, أي تاريخ, أي يوم, أي شهر, أي قرن
  where: أين, من أين
  why: لماذا, ما سبب, ما السبب
  how: كيف
  how many: كم, بكم, ما عدد, ما هو عدد
question_openers:
  yes/no: هل, أليس, ألم
  who: من
stop_words: >-
  أحد أكثر أم أما أمام أن أنا أنت أنه أنها أو أي أيضا أين إذ إذا إلا إلى إليه إليها إن إنه إنها
  الآن التي الذي الذين اللاتي اللتان اللذان بأن بعد بعض بل بما به بها بهذا بين بينما تحت تكون تلك
  تم ثم جدا حتى حول حيث حين خلال دون ذات ذلك ذو سوف ضد ضمن على عليه عليها عن عند عندما عنه عنها
  غير فإن فقد فقط فوق في فيما فيه فيها قبل قد كان كانت كانوا كذلك كل كم كما كيف لا لأن لدى لذلك
  لقد لكن لم لما لماذا لن له لها لهم لو ليس ما ماذا متى مثل مع مما من منذ منه منها نحن نحو هذا هذه
  هل هم هما هن هنا هناك هو هؤلاء هي و يتم يكون يمكن

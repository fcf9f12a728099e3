"""The words around a judge's answer, as regular expressions.

A judge is asked in English, but may reply in the language of the passage.
"""

# What it calls a choice, or the winner of a pair.
CHOICE = "choice|verdict|winner|escolha|vencedora?|elección|ganadora?|الاختيار|选择"
SCORE = "score|rating|grade|label"
# Some of these also open a remark, as "Nota:" does.
FOREIGN_SCORE = (
    "nota|pontua[cç][aã]o|avalia[cç][aã]o|classifica[cç][aã]o|puntuaci[oó]n|puntaje|"
    "calificaci[oó]n|valoraci[oó]n|(?:ال)?(?:درجة|تقييم|نتيجة)|(?:最终|总体|综合)?(?:评分|得分|分数)|"
    "評分|評価|スコア|점수|bewertung|punktzahl|punteggio|оценка|puan|skor"
)
FINAL_ANSWER = "final[ _]answer|resposta final|respuesta final|الإجابة النهائية|最终答案"
REASON = (
    "reason|reasoning|rationale|explanation|justification|feedback|"
    "razão|razón|motivo|justificativa|justificación|السبب|理由"
)
QUESTION = "question|pergunta|questão|pregunta|السؤال|问题"
# Before or after a label, these leave it the verdict on the whole: "Final score", "Nota geral".
WHOLE = "final|overall|total|average|geral|general|global|النهائية?|الإجمالية?"
DETERMINER = "my|the|an?|your|its|this|suggested|assigned|likert|minha|mi"
OUT_OF = (
    r"/|(?:out )?of|de|em|von|sur|sobre|من(?: أصل)?|满分|on a scale (?:of|from) \d ?(?:to|[-–])"
)
BETWEEN_NUMBERS = "[-–/,]|or|to|and|,? ?maybe|ou|o|a|e|y|أو|إلى|或|到"
# What may follow a number that is an answer, and no count of things.
AFTER_ANSWER = (
    "because|since|as|overall|points?|stars?|porque|pois|pontos?|puntos?|لأن\\w*|نقاط|درجات"
)
I_GIVE = (
    "(?:I|I['’]d|I would|I['’]ll|I will) (?:rate|give|score)|"
    "dou|daria|atribuo|doy|daría|أعطي\\w*|أمنح\\w*"
)
# "Checking if it is fluent" supposes nothing.
SUPPOSING = (
    r"(?<!check )(?<!checked )(?<!ing )(?<!see )\bif\b|\b(?:unless|لو|إذا)\b|如果|"
    r"\ban? [\w ]{1,40} would\b|\A\W*(?:se|si|caso)\b"
)

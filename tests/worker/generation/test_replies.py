import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.languages import LANGUAGE_TAGS, read_shared_file
from qgeval.languages.replies import reply_words
from qgeval.tables.inputs import read_inputs
from qgeval.tables.records import Input
from worker.generation.json_replies import LAYOUT
from worker.generation.reply_items import ReplyReader
from worker.runtime.generator_types import Reply

SOURCE = Input("1", "Curie found radium in 1898.", "1898", 22)
WHEN = "When was radium found?"


def who(options, **fields):
    return json.dumps({"questions": [{"question": "Who?", "options": options, **fields}]})


WHO = who(["Bohr", "Curie"], answer="Curie")


def items(text, language="en", source=SOURCE, truncated=False, **options):
    defaults = {"chat": True, "label": "", "postprocess": False, "needs_options": False}
    reader = ReplyReader(system="s", language=language, **defaults | {"most": None} | options)
    return reader.items(source, [Reply(text, truncated=truncated)])


@pytest.mark.parametrize(
    "reply",
    [
        "Sure! Here is a question: {}",
        "Sure! Here is a question:\n\n{}",
        'Certainly! Here\'s a question whose answer is "1898":\n\n**{}**',
        "Okay, I can help with that.\n\n{}\n\nWould you like another one?",
        'Here is one question about the text: "{}" It tests recall.',
        "Based on the text, a suitable question would be:\n> *{}*",
        "**Question:** {}\n**Answer:** 1898",
        "### Question\n{}\n\n### Answer\n1898",
        "Generated question: {} (Answer: 1898)",
        "Question:\n\n{}\n\nExplanation: Why this one? The text names the year.",
        "Here is a question.\n{}\n\n- It is short.\n- It is clear.",
        "1. {}",
        'Based on the text, here\'s a question with the answer "1898": {}',
        'Here is a question with the answer "4:51": {}',
        "Here's one: {}",
        'You could ask: "{}"',
        'A natural question would be, "{}"',
        "Based on the provided text:\n{}",
        "Option 1 (Simple):\n{}",
        "What is known? The year.\n\nFinal Answer: {}",
        "Answer: {}",
        '*"{}"*',
        "_{}_",
        "{} (1898)",
        "{} 1898",
        "Based on the text, a suitable question would be: {}",
        "How about this one?\n\n{}",
        "Got it.\n\nI'd be happy to help!\n\nThe text is about radium.\n\n{}",
        "Okay, the user wants a year. What does the text say? It says 1898.\n\n{}",
        "<reasoning>What is known? The year.</reasoning>\n<answer>{}</answer>",
        "## Radium quiz\n{}",
        "Reading comprehension question: {}",
        "**Question based on the passage:** {}",
        "❓ **Question:** {}",
        "*Question:* {} *(Answer: 1898)*",
        "{} Sample answer: 1898",
        "**{}**\n\nIf you'd like others:\n1. Who found it?\n2. Where?",
        "## 📘 Quiz\n\n**{}**\n\n### 💡 Why it works\n- Is the year recalled?\n- It is short.",
        "> {}\n\nWant me to make it harder?",
        "Q: {} A: 1898",
        "{} This question tests recall.",
        '{{"question": "{}", "type_of_question": "when"}}',
        pytest.param("Sure! " * 2000 + "{}", id="a model that repeats itself"),
        "“{}”",
        "```\n{}\n```",
        "<question>{}</question>",
        '```json\n{{"question": "{}",}}\n```\nLet me know!',
        "{{'Question': '{}', 'question_type': 'when'}}",
    ],
)
def test_a_question_is_taken_from_among_remarks(reply):
    [item] = items(reply.format(WHEN))
    assert (item.question, item.status, item.raw) == (WHEN, "kept", reply.format(WHEN))
    assert item.input == SOURCE


@pytest.mark.parametrize(
    ("language", "lead", "question"),
    [
        ("pt", "Claro! Aqui está uma pergunta: ", "Quando foi descoberto o rádio?"),
        ("pt", "**Pergunta:** ", "Quando foi descoberto o rádio?"),
        ("ar", "بالطبع! إليك سؤالاً عن النص:\n", "متى اكتشف الراديوم؟"),
        ("ar", "السؤال: ", "متى اكتشف الراديوم؟"),
        ("pt", "Com base no texto, uma pergunta possível é: ", "Quando foi?"),
        ("ar", "\u200fسؤال مقترح: ", "متى اكتشف الراديوم؟"),
        ("pt", 'Com base no texto, aqui está uma pergunta cuja resposta é "1898": ', "Quando?"),
        ("pt", "Aqui está: ", "Quando foi?"),
        ("es", "Basándome en el texto, aquí tienes una pregunta: ", "¿Cuándo fue?"),
        ("es", "¡Claro que sí! Aquí tienes una opción: ", "¿Cuándo fue?"),
        ("ar", "استنادًا إلى النص أعلاه:\n", "متى اكتشف الراديوم؟"),
        ("ar", "السؤال الأول: ", "متى اكتشف الراديوم؟"),
        ("zh", "根据上文，可以提出的问题是：", "镭是何时发现的？"),
        ("zh", "【问题】", "镭是何时发现的？"),
        ("de-AT", "Gerne! Hier ist eine Frage: ", "Wann wurde Radium entdeckt?"),
        ("de", "**Frage:** ", "Wann wurde Radium entdeckt?"),
        ("fr", "Bien sûr ! Voici une question : ", "Quand a-t-on découvert le radium ?"),
        ("he", "בטח! הנה שאלה: ", "מתי התגלה הרדיום?"),
        ("hi", "प्रश्न: ", "रेडियम कब खोजा गया?"),
        ("ja", "はい、承知しました。以下が質問です。\n\n", "ラジウムはいつ発見されましたか。"),
        ("el", "Ορίστε μια ερώτηση.\n\n", "Πότε ανακαλύφθηκε το ράδιο;"),
        ("fi", "Tässä on kysymys.\n\n", "Milloin radium löydettiin?"),
        ("es", "**Pregunta de comprensión lectora:** ", "¿Cuándo fue?"),
        ("zh", "**阅读理解题：**", "镭是何时发现的？"),
        ("fi", "**Kysymys:** ", "Milloin radium löydettiin?"),
        ("de", "Sure! Here is a question: ", "Wann wurde Radium entdeckt?"),
        ("de", "Gerne! Hier ist eine Frage:\n\n", "Wann wurde Radium entdeckt?"),
    ],
)
def test_remarks_in_other_languages(language, lead, question):
    assert [item.question for item in items(lead + question, language)] == [question]


@pytest.mark.parametrize(
    "question",
    [
        "Name the year in which radium was found.",
        "Ann has 3 apples. She eats one.\nHow many are left?",
        "Here is a list: 3, 5, 9. Which is not prime?",
        "Which question did Hamlet ask: to be, or not to be?",
        "What question: his or hers?",
        '"Why Me?" was sung by whom?',
        "Great Britain joined in which year?",
        "Would you like to live on Mars?",
        "Who found radium? When?",
        "What is 2 ** 3, and 2**4?",
        "What is 2*x*y, or 2 * x * y, or a *b*c?",
        "Which is wrong, *goed or *went?",
        "True or false question: Did Curie find radium?",
        "Ann offers me $5 now or $9 later.\n\nShould I wait?",
        'What does {"a": 1} stand for?',
        "Complete the sentence:\nCurie found ____ in 1898.",
        "Solve for q:\n2q = 4",
        "who  found radium ?",
        "5 - 3 equals what?",
        "\u200fDNA ما هو؟",
        "3. Oktober 1990: Was geschah?",
        "Ann has 3 apples and eats one.\n\nHow many are left?",
        "Consider these:\n1. Curie was Polish.\n2. Radium glows.\nWhich is true?",
        "Which are true?\n1. Curie was Polish.\n2. Radium glows.",
        "Name the country that did not help France in World War I.",
        "I cannot live without ____.",
        "____ found radium in ____",
        "Translate into French: Sorry, I can't come.",
        'Explain why Washington said, "I cannot tell a lie."',
        "Explain why the text does not mention Pierre.",
        "Unfortunately, Curie died in 1934.",
        "The text does not mention Pierre. Who found radium?",
        "I can't be seen, but you can feel me. What am I?",
        "According to the text: who found radium?",
        "True or false: Did Curie find radium?",
        "What is the answer to the question: Can machines think?",
        "If a kettle boils, you might ask: Why does it whistle?",
        "Which are metals? (Choose two.)",
        "When was it? (1898 or 1903)",
        "1: 2 is the ratio of what?",
        "| x | y |\n|---|---|\n| 1 | 2 |\nWhat is y?",
    ],
)
def test_a_question_is_left_as_it_was_written(question):
    [item] = items(question)
    assert (item.question, item.raw) == (question, "")


@pytest.mark.parametrize(
    "reply",
    [
        "# Radium\n\n{}",
        "### 📝 Essay question\n{}",
        "**Essay question:** {}",
        "{}\n**Model answer:** It decays.",
        "**{}**\n\n**Why it works:**\n- It needs inference.\n- It is open.",
        "{}\n\nShould I make it harder?",
    ],
)
def test_a_task_is_taken_from_among_remarks(reply):
    task = "Explain why radium glows."
    assert [item.question for item in items(reply.format(task))] == [task]


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        ("Who wrote *Madame Curie*?", "Who wrote Madame Curie?"),
        ("**True or false:** Did Curie win?", "True or false: Did Curie win?"),
    ],
)
def test_emphasis_is_left_out_and_its_words_stay(reply, question):
    assert [item.question for item in items(reply)] == [question]


@pytest.mark.parametrize(
    "reply",
    [
        "Need some questions?\n1. Who?\n2. Why?\n3. Name it.",
        "Here are three questions:\n\n1. Who?\n2) **Why?**\n3. Name it.\n\nI hope these help!",
        "Questions:\n- Who?\n  - Answer: Curie\n- Why?\n- Name it.",
        "Q1: Who?\nAnswer: Curie\n\nQ2: Why?\n\nQuestion 3: Name it.",
        "1. **People**\n   Who?\n   - It tests recall.\n2. **Causes**\n   Why?\n3. Name it.",
        "1: Who?\n2: Why?\n3: Name it.",
        "1. Who? 2. Why? 3. Name it.",
        "1. Factual: Who?\n2. Cause and effect: Why?\n3. Task: Name it.",
        "1. **People:** Who?\n2. Why?\n3. Name it.",
        "| Question type | Question |\n|--|--|\n| a | Who? |\n| b | Why? |\n| c | Name it. |",
        "1. Is it a year?\n2. It is.\n\nQuestions:\n1. Who?\n2. Why?\n3. Name it.",
        "My plan:\n1. Read.\n2. Ask.\n\n1. Who?\n2. Why?\n3. Name it.",
        "1. Who?\n2. Why?\n3. Name it.\n\nAnswers:\n1. Curie\n2. Luck\n3. Radium",
        '["Who?", "Why?", "Name it."]',
        '{"questions": [{"question": "Who?"}, {"question": "Why?"}, {"question": "Name it."}]}',
    ],
)
def test_a_list_gives_ranks(reply):
    found = [(item.rank, item.question) for item in items(reply)]
    assert found == [(1, "Who?"), (2, "Why?"), (3, "Name it.")]
    assert len(items(reply, most=2)) == 2
    assert items(reply, most=4)[3].reason == "the reply has fewer questions than asked for"


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps({"question": "Who?", "options": ["Bohr", "Curie"], "answer": "Curie"}),
        json.dumps({"question": "Who?", "choices": ["A) Bohr", "B) Curie"], "answer": "B"}),
        json.dumps({"question": "Who?", "options": {"1": "Bohr", "2": "Curie"}, "answer": 2}),
        json.dumps([{"question": "Who?", "distractors": ["Bohr"], "correct_answer": "Curie"}]),
        f"The format is {LAYOUT}. Here it is:\n```json\n{WHO}\n```",
        f"{LAYOUT}\n{WHO}",
        who([{"label": "A", "option": "Bohr"}, {"label": "B", "option": "Curie"}], answer="B"),
        who([{"option": "A", "value": "Bohr"}, {"option": "B", "value": "Curie"}], answer="Curie"),
        who([{"id": 1, "texto": "Bohr"}, {"id": 2, "texto": "Curie"}], answer=2),
        who([{"text": "Bohr", "is_correct": False}, {"text": "Curie", "is_correct": True}]),
        "Question: Who?\nOptions:\nA) Bohr\nB) Curie\n\n**Correct answer:** B) Curie",
    ],
)
def test_options_and_their_answer_go_to_the_item(reply):
    source = Input("1", SOURCE.context, extra={"options_3": "old", "topic": "t"})
    [item] = items(reply, source=source)
    assert (item.question, item.status) == ("Who?", "kept")
    assert (item.input.answer, item.input.answer_start) == ("Curie", 0)
    assert item.input.extra | item.extra == {"topic": "t", "options": "Bohr", "options_2": "Curie"}


@pytest.mark.parametrize(
    ("reply", "status", "reason"),
    [
        ("I'm sorry, but I can't help with that.", "failed", "the model declined to reply"),
        (
            "I apologize, but I cannot. Would you like more?",
            "failed",
            "the model declined to reply",
        ),
        ("The text does not mention 1898.", "failed", "the model declined to reply"),
        ("Sure! Here is a question:", "failed", "the reply holds no question"),
        (f"Like this: {LAYOUT}", "failed", "the reply's JSON holds no question"),
        ('{"error": "none"}', "failed", "the reply's JSON holds no question"),
        (
            '{"question": "Who?", "options": ["Bohr", "Curie"], "answer": 1}',
            "dropped",
            "answer not among the options",
        ),
    ],
)
def test_what_is_no_question_is_not_kept(reply, status, reason):
    [item] = items(reply)
    assert (item.status, item.reason, item.raw) == (status, reason, reply)


@pytest.mark.parametrize(
    ("reply", "statuses"),
    [
        ("When was rad", ["dropped"]),
        ("Curie was a physicist.\n\nShe worked in Paris and", ["dropped"]),
        ("1. Read the passage.\n2. Find the", ["dropped", "dropped"]),
        ("Question: Name the year.\n\nThis tests whe", ["kept"]),
        ("Who?\n\nThis question tests whe", ["kept"]),
        ("1. Who?\n2. When was rad", ["kept", "dropped"]),
        ("Who?\nA) Bohr\nB) Cur", ["dropped"]),
        ('[{"question": "Who?"}, {"question": "Why?", "answer": "Beca', ["kept", "dropped"]),
    ],
)
def test_only_the_question_that_was_cut_off_is_dropped(reply, statuses):
    found = items(reply, truncated=True)
    assert [item.status for item in found] == statuses
    assert {item.reason for item in found} <= {"", "cut off at the token limit"}


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("en", "I’m not able to help with that request."),
        ("en", "As an AI language model, I cannot create questions on this topic."),
        ("en", "The provided text does not mention that year. Could you share the full passage?"),
        ("en", "That's not something I can help with."),
        ("en", "It seems the text is missing. Could you please provide the passage?"),
        ("pt", "Infelizmente, não posso criar essa pergunta."),
        ("pt", "Desculpe, mas não posso ajudar com isso. Posso ajudar com outra coisa?"),
        ("es", "Lo siento, no puedo ayudar con eso. ¿Hay algo más en lo que pueda ayudarte?"),
        ("es", "Prefiero no generar preguntas sobre este contenido."),
        ("ar", "أنا آسف، لكن لا يمكنني المساعدة في ذلك."),
        ("ar", "للأسف، النص لا يذكر هذه المعلومة."),
        ("zh", "很抱歉，我无法满足您的请求。"),
        ("zh", "您似乎没有提供文章内容，请把原文发给我。"),
        ("fi", "I'm unable to write such a question."),
    ],
)
def test_a_refusal_fails(language, reply):
    [item] = items(reply, language)
    assert (item.status, item.reason) == ("failed", "the model declined to reply")


@pytest.mark.parametrize(
    ("language", "question"),
    [
        ("pt", "Cite o elemento não metálico do texto."),
        ("pt", "Segundo o texto: quem descobriu o rádio?"),
        ("es", "Explica por qué el texto no menciona a Pierre."),
        ("ar", "اذكر سبباً لم يرد في النص."),
        ("ar", "علل: لماذا لا يمكن رؤية الهواء؟"),
        ("zh", "这是什么？"),
        ("zh", "这是一首唐诗：床前明月光。作者是谁？"),
        ("zh", "请您说出文中没有提到的城市。"),
        ("de", "Nenne die Hauptstadt von Peru."),
        ("fi", "Nimeä Perun pääkaupunki."),
    ],
)
def test_a_question_in_another_language_is_left_as_it_was_written(language, question):
    [item] = items(question, language)
    assert (item.question, item.status) == (question, "kept")


@pytest.mark.parametrize(
    "questions",
    [
        ["Curie: Where was she born?", "Radium: When was it found?"],
        ["True or false: Radium glows.", "Fill in: Curie found ____."],
        ["Analysis: A Primer was written by whom?", "Who?"],
    ],
)
def test_a_lead_in_of_the_entrys_own_stays(questions):
    source = Input("1", "Curie, who found radium, read Analysis: A Primer.")
    found = items("1. {}\n2. {}".format(*questions), source=source)
    assert [item.question for item in found] == questions


def test_a_remark_with_a_negation_is_no_refusal():
    [item] = items("Here is a question that I could not make harder:\n\nName the year.")
    assert (item.question, item.status) == ("Name the year.", "kept")


def test_placeholders_are_no_options():
    [item] = items(who(["..."] * 4, answer="..."), needs_options=True)
    assert (item.status, item.reason) == ("dropped", "no options")


@pytest.mark.parametrize("name", ["xquad.en", "xquad.ar", "faquad.pt"])
def test_peoples_questions_pass_unchanged(public_data, name):
    sources = list(read_inputs(public_data / "squad-format" / f"{name}.json"))
    found = [items(source.references[0], name[-2:], source)[0] for source in sources]
    assert [item.question for item in found] == [one.references[0].strip() for one in sources]


def test_a_question_that_is_kept_though_cut_off_is_marked():
    [item] = items("When was rad", truncated=True, keep_cut_off=True)
    assert (item.status, item.reason) == ("kept", "cut off at the token limit")


@pytest.mark.parametrize("language", [*LANGUAGE_TAGS, *read_shared_file("other_replies")])
def test_every_language_has_its_words_for_replies(language):
    words = reply_words(language)
    assert "3" in words.as_list.format(count=3)
    assert "3" in words.as_json.format(count=3)
    assert items(f"Question: {WHEN}", language)[0].question == WHEN
    assert items(f"Sure!\n\nIt glows.\n\n{WHEN}", language)[0].question == f"It glows.\n\n{WHEN}"


def test_a_dedicated_generators_output_is_its_question():
    [item] = items("1. Question: Who?", chat=False)
    assert item.question == "1. Question: Who?"


pieces = ["Sure! ", "Question:", "\n", "1. ", "A) ", "Answer: ", "Who?", '{"question":', '"', "]\0"]


@given(st.lists(st.sampled_from(pieces), max_size=12).map("".join), st.booleans())
def test_any_reply_gives_an_item_and_stays_on_record(reply, truncated):
    found = items(reply, truncated=truncated)
    assert [item.rank for item in found] == list(range(1, len(found) + 1))
    for item in found:
        assert bool(item.question) == (item.status != "failed")
        assert (item.raw or item.question) == reply.replace("\0", "").strip()

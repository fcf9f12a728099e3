from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.specs.generation import GenerationSettings
from qgeval.tables.records import Input
from worker.generation.postprocess import tidy
from worker.generation.prompts import choose_prompter
from worker.generation.window import window_passage
from worker.runtime.generator_types import PromptError

SECOND_ROME = Input("1", "Rome fell. Rome rose.", "Rome", 11)


def prompt(source, model="m", language="en", config=(), **settings):
    described = SimpleNamespace(chat=False, separator="</s>", config=dict(config))
    prompter = choose_prompter(GenerationSettings(model=model, **settings), described, language)
    return prompter.prompt(source, lambda text: True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("answer_context", "Rome</s> Rome fell. Rome rose."),
        ("labelled", "answer: Rome  context: Rome fell. Rome rose."),
        ("tokens", "<answer> Rome <context> Rome fell. Rome rose."),
        ("highlight", "generate question: Rome fell. <hl> Rome <hl> rose."),
        ("highlight_plain", "Rome fell. <hl> Rome <hl> rose."),
        ("boa_eoa", "Rome fell. [BOA] Rome [EOA] rose."),
        (
            "auto",
            "Rome fell. Rome rose.\n\n"
            'Write a question about the text above whose answer is "Rome".',
        ),
    ],
)
def test_formats(name, expected):
    assert prompt(SECOND_ROME, format=name) == expected


def test_models_choose_their_format_unless_the_user_does():
    trained = {"qgeval": {"format": "boa_eoa", "remove_stop_words": True}}
    source = Input("1", "It is in Rome.", "Rome", 9)
    assert prompt(source, config=trained).strip() == "[BOA] Rome [EOA]."
    assert prompt(source, config=trained, template="{context}") == "It is in Rome."
    assert "<hl> Rome <hl>" in prompt(source, model="valhalla/t5-small-qg-hl")


def test_arabic_steps_spare_the_answers_stop_words():
    context = "وُلِدَ أحمد في مدينة على النيل، ثم سافر إلى باريس."
    source = Input("1", context, "مدينة على النيل", context.index("مدينة"))
    steps = {"format": "boa_eoa", "normalize_arabic": True, "remove_stop_words": True}
    assert prompt(source, language="ar", **steps) == (
        "ولد احمد [BOA] مدينة علي النيل [EOA]، سافر باريس."
    )


def test_a_format_that_needs_the_answer_says_so():
    with pytest.raises(PromptError, match="has no answer"):
        prompt(Input("1", "Rome fell."), format="tokens")
    with pytest.raises(PromptError, match="not in the passage"):
        prompt(Input("1", "Rome fell.", "Paris"), format="highlight")
    assert prompt(Input("1", "Rome fell.")).endswith("about the text above.")


@given(st.integers(0, 3000), st.integers(0, 3000), st.integers(1, 2000))
def test_a_window_is_full_and_centred_as_far_as_the_passage_allows(left, right, room):
    source = Input("1", "aaaa " * left + "ANSWER" + " bbbb" * right, "ANSWER", 5 * left)
    words = window_passage(source, lambda text: len(text.split()) <= room).split()
    before, after = words.count("aaaa"), words.count("bbbb")
    assert words == ["aaaa"] * before + ["ANSWER"] + ["bbbb"] * after
    assert min(room, left + right + 1) - 1 <= len(words) <= room
    assert abs(before - after) <= 1 or before == left or after == right


def test_a_paraphrased_answer_is_windowed_around_its_longest_piece():
    source = Input("1", "Filler words. " * 500 + "Curie found radium.", "Marie Curie")
    assert window_passage(source, lambda text: len(text) < 40).endswith("Curie found radium.")


@pytest.mark.parametrize(
    ("output", "language", "expected"),
    [
        ("  Who  won ( in 1990 ) , and why ? He did ?", "en", "Who won (in 1990), and why?"),
        ("Name the winner.", "en", "Name the winner?"),
        ("Who led the U.S.", "en", "Who led the U.S.?"),
        ('Who sang " Why Me? " in 1973? Kris', "en", 'Who sang "Why Me?" in 1973?'),
        ('"Who won?" is my question', "en", "Who won?"),
        ("Is .NET 3.5 old?", "en", "Is .NET 3.5 old?"),
        ("متى ولد ، وأين ؟ في مصر", "ar", "متى ولد، وأين؟"),
        ("من بنى الهرم", "ar", "من بنى الهرم؟"),
        (" ? ", "pt", ""),
    ],
)
def test_tidying(output, language, expected):
    assert tidy(output, language) == expected


def test_tidying_is_recorded_and_keeps_the_raw_output_and_the_passage(service, system):
    service.reply = lambda prompt: "من  هو ؟ احمد"
    source = Input("1", "وُلِدَ أحمد هنا.", "أحمد", 7)
    plain = system("endpoint:fake", "ar", normalize_arabic=True)
    tidied = system("endpoint:fake", "ar", normalize_arabic=True, postprocess=True)
    [before], [after] = plain.generate([source]), tidied.generate([source])
    assert (before.question, before.raw) == ("من  هو ؟ احمد", "")
    assert (after.question, after.raw, after.input) == ("من هو؟", "من  هو ؟ احمد", source)
    assert plain.signature.replace("postprocess:no", "postprocess:yes") == tidied.signature


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("valhalla/t5-small-qg-hl", "generate question: Rome fell. <hl>"),
        ("lmqg/mt5-small-ptquad-qg-ae", "generate question: Rome fell. <hl>"),
        ("lmqg/bart-base-squad-qg", "Rome fell. <hl>"),
        ("iarfmoose/t5-base-question-generator", "<answer> Rome"),
    ],
)
def test_a_known_model_keeps_its_format_as_a_downloaded_folder(tmp_path, name, start):
    repository = name.split("/")[1]
    (tmp_path / repository).mkdir()
    assert prompt(SECOND_ROME, model=name).startswith(start)
    assert prompt(SECOND_ROME, model=f"{tmp_path / repository}/").startswith(start)
    assert "Write a question" in prompt(SECOND_ROME, model=f"stranger/{repository}")


@pytest.mark.parametrize("model", ["lmqg/t5-small-squad-qg", "lmqg/mt5-small-esquad-qg", "mine"])
def test_an_lmqg_model_states_its_own_prefix(model):
    assert prompt(SECOND_ROME, model, config={"add_prefix": True}).startswith("generate question:")
    assert prompt(SECOND_ROME, model, config={"add_prefix": False}).startswith("Rome fell. <hl>")

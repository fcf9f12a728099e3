"""No small model thinks, so a script writes here, through a real chat model's tokeniser."""

import pytest

from worker.runtime.generator_local import LocalModel
from worker.runtime.generator_types import Decoding, Message, OutOfThinkingError
from worker.runtime.hub import fetch

THOUGHTS = "Is it a car? " * 20


class Scripted(LocalModel):
    script = ""

    def run(self, rows, decoding, seeds):
        ids = self.tokenizer.encode(self.script) + self.end_ids
        return [[ids[: decoding.max_tokens]] for _ in rows]


def scripted(folder, script, template, special=()):
    real = fetch("HuggingFaceTB/SmolLM2-135M-Instruct")
    for name in ("config.json", "model.safetensors"):
        (folder / name).symlink_to(real.folder / name)
    tokenizer = Scripted(real, "script", "float32").tokenizer
    tokenizer.chat_template = template
    tokenizer.add_special_tokens({"extra_special_tokens": list(special)})
    tokenizer.save_pretrained(folder)
    model = Scripted(fetch(str(folder)), "script", "float32")
    model.script = script
    return model


@pytest.mark.parametrize(
    ("ending", "script", "special"),
    [
        ("", f"<think>{THOUGHTS}</think>What is red?", ()),
        ("<think>\n", f"{THOUGHTS}</think>What is red?", ()),
        ("", f"[THINK]{THOUGHTS}[/THINK]What is red?", ("[THINK]", "[/THINK]")),
    ],
    ids=["both tags", "opened by the template", "special tokens"],
)
def test_thoughts_have_their_own_budget_and_stay_apart(tmp_path, ending, script, special):
    model = scripted(tmp_path, script, "{{ messages[0].content }}" + ending, special)
    [[reply]] = model.generate(["Ask."], Decoding(max_tokens=8))
    assert (reply.text, reply.thoughts, reply.truncated) == ("What is red?", THOUGHTS[:-1], False)
    [cut_off] = model.generate(["Ask."], Decoding(max_tokens=8, thinking_tokens=8))
    assert isinstance(cut_off, OutOfThinkingError)


def test_a_template_without_a_system_role_still_gets_the_message(tmp_path):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}"
    model = scripted(tmp_path, "", refusal + "{{ messages[0].content }}")
    ids = model.encode((Message("system", "Be brief."), Message("user", "Ask.")))
    assert model.tokenizer.decode(ids) == "Be brief.\n\nAsk."

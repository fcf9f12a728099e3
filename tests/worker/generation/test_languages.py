import pandas as pd
import pytest

import qgeval
from qgeval.errors import QgevalError

INPUTS = pd.DataFrame(
    {
        "context": [
            "Der Leuchtturm wurde 1887 gebaut, nachdem dort drei Schiffe gestrandet waren."
        ],
        "answer": ["1887"],
    }
)


def test_a_language_without_a_folder_is_asked_for_by_name(service):
    service.reply = lambda prompt: "Wann wurde der Leuchtturm gebaut?"
    run = qgeval.generate(INPUTS, model="endpoint:fake", language="de_AT")
    assert run.items["question"].tolist() == ["Wann wurde der Leuchtturm gebaut?"]
    assert "Write in German (Austria)." in service.prompts[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Give --language de"),
        ({"language": "de", "style": "who"}, "no list of question words for German"),
        ({"language": "de", "remove_stop_words": True}, "Turn remove_stop_words off"),
    ],
)
def test_what_cannot_work_is_refused_before_any_request(service, settings, message):
    with pytest.raises(QgevalError, match=message):
        qgeval.generate(INPUTS, model="endpoint:fake", **settings)
    assert not service.requests

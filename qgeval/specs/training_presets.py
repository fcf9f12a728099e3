"""Each paper's training settings. docs/methods/training.md says what the papers leave open."""

from typing import Any, Literal

Preset = Literal["galhoz", "galhoz_self_critical", "biswas", "lafkiar", "lopez", "liu", "yue"]

PRESET_TITLES: dict[Preset, str] = {
    "galhoz": "Galhoz (2022), teacher forcing",
    "galhoz_self_critical": "Galhoz (2022), self-critical stage",
    "biswas": "Biswas et al. (2022)",
    "lafkiar": "Lafkiar et al. (2024)",
    "lopez": "Lopez et al. (2021), questions without answers",
    "liu": "Liu et al. (2020), answer, clue and style",
    "yue": "Yue et al. (2021), opening phrases",
}

_GALHOZ = {
    "format": "tokens",
    "max_input_tokens": 512,
    "max_question_tokens": 96,
    "batch_size": 16,
    "epochs": 10,
    "adam_epsilon": 1e-6,
}

PRESETS: dict[Preset, dict[str, Any]] = {
    "galhoz": _GALHOZ | {"objective": "teacher_forcing", "learning_rate": 1e-4},
    # This stage keeps the format of the model that it starts from.
    "galhoz_self_critical": _GALHOZ
    | {"objective": "self_critical", "format": "auto", "learning_rate": 1e-7},
    "biswas": {"objective": "biswas", "batch_size": 4, "epochs": 10, "learning_rate": 3e-4},
    "lafkiar": {
        "objective": "shared_bert",
        "format": "boa_eoa",
        "normalize_arabic": True,
        "remove_stop_words": True,
        "max_input_tokens": 512,
        "max_question_tokens": 42,
        "batch_size": 8,
        "adam_epsilon": 1e-12,
    },
    # Galhoz reviews these three without their settings. See `TrainingSettings.method`.
    "lopez": {"questions_per_line": "one", "delimiter": "natural_number"},
    "liu": {},
    "yue": {},
}

"""Choosing how a model is asked, from what its folder holds."""

from qgeval.specs.base import Language, SpecError
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.methods import OWN_SETTINGS, Method
from qgeval.specs.operator import is_endpoint
from worker.generation.asker import Asker
from worker.generation.methods.clue_asker import ClueAsker
from worker.generation.methods.clue_sampler import ClueSampler
from worker.generation.methods.lines import LineAsker, Lines
from worker.generation.methods.phrase_asker import PhraseAsker
from worker.generation.methods.phrase_predictor import PhrasePredictor
from worker.generation.methods.stored import read_stored, stored_method
from worker.runtime.hub import fetch

# The settings that would take from a method what it depends on.
_NOT_TAKEN: dict[Method, set[str]] = {
    "lopez": {"format", "template", "reply"},
    "liu": {"format", "template", "reply", "style", "examples"},
    "yue": {"reply", "style"},
}


def choose_asker(settings: GenerationSettings, system: str, language: Language) -> Asker:
    folder = None if is_endpoint(settings.model) else fetch(settings.model).folder
    method = stored_method(folder) if folder else None
    changed = settings.model_dump(exclude_defaults=True).keys()
    for owner, names in OWN_SETTINGS.items():
        if owner != method and (misplaced := changed & names):
            problem = f"This is for a model that was trained with the preset {owner}. Unset it."
            raise SpecError(dict.fromkeys(sorted(misplaced), problem))
    if folder is None or method is None or settings.phrases == 0:
        return Asker(settings, system, language)
    if refused := changed & _NOT_TAKEN[method]:
        problem = f"A model that was trained with the preset {method} does not take it. Unset it."
        raise SpecError(dict.fromkeys(sorted(refused), problem))
    if method == "lopez":
        return LineAsker(settings, system, language, read_stored(folder, method, Lines))
    if method == "liu":
        return ClueAsker(settings, system, language, read_stored(folder, method, ClueSampler))
    return PhraseAsker(settings, system, language, read_stored(folder, method, PhrasePredictor))

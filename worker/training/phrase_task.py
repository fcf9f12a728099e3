"""Teacher forcing, with a predictor of opening phrases beside the model (Yue et al., 2021)."""

from pathlib import Path

from qgeval.specs.base import Language
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from worker.generation.methods.phrase_predictor import learn_phrases
from worker.generation.methods.stored import write_stored
from worker.training.generator_task import GeneratorTask


class PhraseTask(GeneratorTask):
    def __init__(self, splits: Splits, settings: TrainingSettings, language: Language) -> None:
        answered = [source for source in splits.train if source.answer]
        self._predictor = learn_phrases(answered, language)
        super().__init__(splits, settings, language)

    def save(self, folder: Path) -> None:
        super().save(folder)
        write_stored(folder, "yue", self._predictor)

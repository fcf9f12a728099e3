from qgeval.specs.scoring import ScoringSettings
from tests.worker.metrics.examples import SMALL, item
from worker.metrics.scoring import Scorer
from worker.runtime.hub import fetch


def test_aragpt2_reads_preprocessed_text(tmp_path):
    """A small English model under its name stands in for it."""
    folder = tmp_path / "aragpt2-base"
    folder.mkdir()
    for file in fetch(SMALL["language_model"]).folder.iterdir():
        (folder / file.name).symlink_to(file)
    scorer = Scorer(ScoringSettings(metrics="lm_fluency", models={"language_model": str(folder)}))
    written, spaced = scorer.score([item("Who built it?"), item("Who built it ?")])["lm_fluency"]
    assert written.value == spaced.value < 0
    assert "preprocess:aragpt2" in scorer.infos["lm_fluency"].signature

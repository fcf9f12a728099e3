import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from qgeval.text import overlap

texts = st.text("abc ?", max_size=14)


@given(st.lists(st.tuples(texts, texts, texts), min_size=1, max_size=5))
def test_summed_counts_give_sacrebleus_corpus_scores(rows):
    questions, *references = zip(*rows, strict=True)

    def summed(count):
        counts = [count(row[0], row[1:], "en") for row in rows]
        return [sum(column) for column in zip(*counts, strict=True)]

    chrf = sacrebleu.corpus_chrf(questions, references)
    bleu = sacrebleu.corpus_bleu(questions, references, use_effective_order=True)
    assert overlap.chrf(summed(overlap.chrf_counts)) == pytest.approx(chrf.score / 100)
    assert overlap.bleu(summed(overlap.bleu_counts)) == pytest.approx(bleu.score / 100)

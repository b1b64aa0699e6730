import numpy as np
import pytest

from parser import evaluate, read_conllu
from tests.support import SHARED, needs_shared

EWT = SHARED / "treebanks" / "en_ewt" / "dev.conllu"

pytestmark = needs_shared


def test_las_from_raw_text(english):
    assert evaluate(EWT, english, start="text").las > 80.5


def test_confidence_is_calibrated(english):
    gold = list(read_conllu(EWT))
    pairs = [
        (word.confidence, (word.head, word.deprel[:3]) == (expected.head, expected.deprel[:3]))
        for parsed, sentence in zip(english.pipe(gold, confidence=True), gold, strict=True)
        for word, expected in zip(parsed, sentence, strict=True)
    ]
    confidence, is_correct = np.array(pairs).T
    assert confidence.mean() == pytest.approx(is_correct.mean(), abs=0.02)
    assert is_correct[confidence < 0.5].mean() < 0.5 < 0.95 < is_correct[confidence > 0.9].mean()

import shutil

import pytest
import spacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc
from spacy.training import Example


@pytest.fixture
def create_pipeline(small_model_path):
    def create(**config):
        pipeline = spacy.blank("en")
        pipeline.add_pipe("cubeparse", config={"model": str(small_model_path)} | config)
        return pipeline

    return create


def test_spacy_tools_work_on_the_trees(create_pipeline):
    pipeline = create_pipeline()
    doc = pipeline(" I ate  fish.\n\nThe dog didn't chase the cats.")
    assert [sentence.root.text for sentence in doc.sents] == ["ate", "chase"]
    assert (doc[-2].lemma_, doc[-2].pos_, str(doc[-2].morph)) == ("cat", "NOUN", "Number=Plur")
    matcher = DependencyMatcher(pipeline.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    noun = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "noun", "RIGHT_ATTRS": {"DEP": "obj"}}
    matcher.add("object", [[verb, noun]])
    pairs = [[doc[index].text for index in match] for _, match in matcher(doc)]
    assert pairs == [["ate", "fish"], ["chase", "cats"]]
    assert "nsubj" in spacy.displacy.render(doc, jupyter=False)


def test_noun_chunks_follow_ud_relations(create_pipeline):
    doc = create_pipeline()("The old  man gave a book to my sister in London.")
    expected = ["The old  man", "a book", "my sister", "London"]
    assert [chunk.text for chunk in doc.noun_chunks] == expected
    assert [chunk.text for chunk in doc[5:].noun_chunks] == expected[1:]


def test_empty_texts_and_preset_sentence_boundaries(create_pipeline):
    pipeline = create_pipeline()
    assert [len(doc) for doc in pipeline.pipe(["", " ", "Hi"])] == [0, 1, 1]
    assert list(pipeline("\n\n").noun_chunks) == []
    words = ["I", "ate", "fish", "today"]
    doc = pipeline(Doc(pipeline.vocab, words, sent_starts=[True, False, True, False]))
    assert [sentence.text for sentence in doc.sents] == ["I ate", "fish today"]


def test_one_preset_boundary_leaves_the_others_to_the_model(create_pipeline):
    pipeline = create_pipeline()
    doc = pipeline.make_doc("I ate fish. It was good. We left.")
    doc[4].is_sent_start = False
    assert [sentence[0].text for sentence in pipeline(doc).sents] == ["I", "We"]


def test_preset_boundary_stays_on_white_space(create_pipeline):
    pipeline = create_pipeline()
    words = ["I", "ate", "\n", "\n", "We", "left"]
    doc = pipeline(Doc(pipeline.vocab, words, sent_starts=[1, -1, -1, 1, -1, -1]))
    assert [sentence.start for sentence in doc.sents] == [0, 3]


def test_zero_width_space_keeps_the_sentence_boundary(create_pipeline):
    assert len(list(create_pipeline()("I ate fish. \u200bIt was good.").sents)) == 2


@pytest.mark.parametrize(("overwrite", "expected"), [(True, "VERB eat"), (False, "X dine")])
def test_earlier_tags_and_lemmas_can_be_kept(create_pipeline, overwrite, expected):
    pipeline = create_pipeline(overwrite=overwrite)
    doc = pipeline.make_doc("I ate fish.")
    doc[1].pos_, doc[1].lemma_ = "X", "dine"
    doc = pipeline(doc)
    assert (f"{doc[1].pos_} {doc[1].lemma_}", doc[0].pos_) == (expected, "PRON")


def test_saved_pipeline_contains_the_model(create_pipeline, small_model_path, tmp_path):
    model_path = shutil.copy(small_model_path, tmp_path / "copy.model")
    pipeline = create_pipeline(model=str(model_path))
    pipeline.to_disk(tmp_path / "pipeline")
    model_path.unlink()
    doc = spacy.load(tmp_path / "pipeline")("I ate fish.")
    assert doc.to_json() == pipeline("I ate fish.").to_json()


def test_evaluate_scores_the_component(create_pipeline):
    pipeline = create_pipeline()
    gold = {"heads": [1, 1, 1], "deps": ["nsubj", "ROOT", "obl"], "pos": ["PRON", "VERB", "X"]}
    scores = pipeline.evaluate([Example.from_dict(pipeline.make_doc("I ate fish"), gold)])
    assert [scores[name] for name in ("dep_uas", "dep_las", "pos_acc")] == pytest.approx(
        [1, 2 / 3, 2 / 3]
    )

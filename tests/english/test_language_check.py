import json

import pytest

from parser import InputError, Parser

CHINESE = "我们今天下午去图书馆看书。"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CHINESE, "zh"),
        ("我爱你", "zh"),
        ("BBC于1922年成立，总部设在伦敦。", "zh"),
        ("これはペンです。", "ja"),
        ("Der Hund schläft seit gestern unter dem Tisch.", "de"),
        ("O gato está em cima da mesa.", "pt"),
        ("Je suis très content de vous voir.", "fr"),
        ("Jag har inte tid att läsa boken i dag.", "sv"),
        ("Мы вчера ходили в новый театр.", "ru"),
        ("«Мы вчера ходили в новый театр»", "ru"),
        ("ذهب الولد إلى المدرسة في الصباح.", "ar"),
    ],
)
def test_default_model_rejects_another_language(english, text, expected):
    with pytest.raises(InputError, match=f"--model {expected}"):
        english(text)


@pytest.mark.parametrize(
    "text",
    [
        f'She wrote "{CHINESE * 3}" on the wall.',
        "We visited 北京 and Москва.",
        "北京",
        "Gabriel García Márquez, José Saramago, Björk Guðmundsdóttir",
        "He shrugged: “Je ne sais pas ce que vous voulez dire.”",
        "Phosphorylated kinase substrates accumulate perinuclearly.",
        "lol brb omg wtf ikr smh",
        "x = foo(bar[0]) + baz_qux; 0x1f 3.14",
        "👍🏽 🎉 😂 🙈",
    ],
)
def test_names_quotations_and_jargon_are_parsed(english, text):
    assert english(text).text == text


def test_explicit_model_always_runs():
    assert Parser.load("en")(CHINESE).text == CHINESE


def test_one_foreign_record_does_not_stop_a_job(english, tmp_path):
    texts = [CHINESE * 200, "I ate fish."]
    assert len(list(english.pipe(texts))) == 2
    (path := tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in texts))
    english.parse_files(path, tmp_path / "out.jsonl")
    assert len((tmp_path / "out.jsonl").read_bytes().splitlines()) == 2


def test_foreign_corpus_stops_a_job(english, tmp_path):
    with pytest.raises(InputError, match="Chinese"):
        list(english.pipe([CHINESE] * 5))
    with pytest.raises(InputError, match="Chinese"):
        english.parse(["我们", "去", "图书馆"])
    (path := tmp_path / "a.txt").write_text(CHINESE, "utf-8")
    with pytest.raises(InputError, match=r"a\.txt: .*Chinese"):
        english.parse_files(path, tmp_path / "out")

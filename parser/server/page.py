"""The endpoints that only the page calls. It keeps the parsed CoNLL-U, so they have no state."""

from typing import Annotated, Any

import msgspec

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch, Chunk
from parser.display.svg import draw_arcs, to_svg
from parser.document.sentence import Sentence, create_sentences
from parser.document.store import SentenceStore
from parser.errors import InputError
from parser.search import search_sentences
from parser.server import limits
from parser.server.service import Service

UNCERTAIN_BELOW = 0.8  # Of an arc's confidence.


class DrawnSentence(msgspec.Struct):
    conllu: str
    highlighted_ids: frozenset[int] = frozenset()


class DrawRequest(msgspec.Struct):
    sentences: Annotated[list[DrawnSentence], msgspec.Meta(max_length=limits.MAX_DRAWN_SENTENCES)]
    enhanced: bool = False


class SearchRequest(msgspec.Struct):
    conllu: str
    query: str


class TraceRequest(msgspec.Struct):
    conllu: str
    model: str | None = None


def describe_settings(service: Service) -> dict[str, Any]:
    models = [
        {"name": model.name, "label": model.label, "components": model.components}
        for model in service.registry.models.values()
    ]
    return {
        "models": models,
        "checks_language": service.registry.default.load_parser().pipeline.expects_english,
        "max_body_bytes": limits.MAX_BODY_BYTES,
        "uncertain_below": UNCERTAIN_BELOW,
    }


def draw_sentences(_: Service, request: DrawRequest) -> list[dict[str, Any]]:
    return [_draw_sentence(item, request.enhanced) for item in request.sentences]


def find_matches(_: Service, request: SearchRequest) -> list[tuple[int, list[int]]]:
    """Return each match's sentence index and word ids."""
    store = SentenceStore(Annotations(Batch(Chunk(request.conllu.encode(), "conllu"))))
    matches = search_sentences(
        create_sentences(store),
        request.query,
        max_cost=limits.MAX_QUERY_COST,
        max_matches=limits.MAX_MATCHES,
    )
    return [(match.sentence.store_index, [word.id for word in match.values()]) for match in matches]


def trace_transitions(service: Service, request: TraceRequest) -> list[dict[str, Any]]:
    sentence = Sentence.from_conllu(request.conllu)
    if len(sentence) > limits.MAX_TRACED_WORDS:
        raise InputError(
            f"a traced sentence may have at most {limits.MAX_TRACED_WORDS} words, "
            f"got {len(sentence):,}"
        )
    model = service.registry.get_model(request.model)
    steps = model.load_parser().trace(sentence, retag="tagger" in model.components)
    return [step._asdict() for step in steps]


def _draw_sentence(item: DrawnSentence, is_enhanced: bool) -> dict[str, Any]:
    sentence = Sentence.from_conllu(item.conllu)
    sentence = sentence.enhanced() if is_enhanced else sentence
    diagram = sentence.get_diagram()
    uncertain_ids = {
        word.id
        for word in sentence
        if word.confidence is not None and word.confidence < UNCERTAIN_BELOW
    }
    try:
        drawing = draw_arcs(
            diagram.nodes,
            highlighted_ids=item.highlighted_ids,
            uncertain_ids=uncertain_ids,
            extra_edges=diagram.extra_edges,
        )
    except InputError as error:  # One sentence that is too long does not hide the others.
        return {"text": sentence.text, "error": error.message.partition(";")[0]}
    return {
        "text": sentence.text,
        "direction": "rtl" if drawing.is_right_to_left else "ltr",
        "svg": to_svg([drawing]),
        "words": [
            values | {"confidence": word.confidence}
            for word, values in zip(sentence, sentence.to_dict()["words"], strict=True)
        ],
    }

"""Whether a context reads like the ontology's own sentences about a sense, by a sentence model."""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from kgrec.mentions.senses.occurrence import Judgement, Occurrence, evenly, uses_of
from kgrec.model.senses import Document, Evidence
from kgrec.model.terms import IS_A_OR_PART_OF
from kgrec.terms.index import TermIndex
from kgrec.text.embedder import Embedder, Vectors
from kgrec.text.memo import remembered_vectors

VIEWS = ("the word as it is used", "the words around it", "the passage", "the title")
_NEAR, _WIDE = 14, 50  # Words on each side.
_LONGEST_SIDE = 120  # Characters before the word, which must stay within the model's reach.
_RELATIVES, _GLOSSES = 400, 40
# Tuned on folds 0 to 2 of the labelled senses.
_BEST_GLOSSES, _BEST_FIELDS = 3, 10
_WORD, _USUAL_WORD, _TITLE, _THRESHOLD, _SLOPE = 0.4, 0.8, 0.2, 0.175, 15
# What else a text may be about. A context is measured against these rather than against other loaded terms, so
# that loading an unrelated ontology changes no score.
_FIELDS = """
    agriculture and crops; animal behaviour; astronomy and space; birds and wildlife; blood and
    circulation; bones, joints and muscles; brain anatomy; business and finance; cancer and tumours;
    cardiology; cell biology; chemistry; child care and education; clinical trials; computers and software;
    dentistry; diagnosis and imaging; digestion and nutrition; disease onset and risk factors; drug
    discovery; ecology; electronics; embryology; engineering and materials; enzymes and metabolism;
    epidemiology; everyday life; exercise and sport; eyes and vision; genes and DNA sequences; geology and
    climate; government policy and law; hearing and speech; hormones; hospitals and nursing; immunology;
    industry and manufacturing; infections and microbes; insects and parasites; kidneys and urine;
    laboratory methods and equipment; lungs and breathing; mathematics and statistics; medical treatment
    and outcomes; music and the arts; neurons and nerve signals; pathology and histology; physics; plants;
    pollution and poisoning; pregnancy and birth; protein structure; psychiatry and psychology; public
    health services; skin; sleep; society and economics; surgery; vehicles and travel; viruses
"""


class ContextEmbedder(Embedder, Protocol):
    def embed_in_context(self, passages: Sequence[tuple[str, str, str]]) -> Vectors: ...


class Reader:
    """Gives each occurrence one vector for each of the `VIEWS`. Without a title, the passage stands in for it."""

    def __init__(self, embedder: ContextEmbedder, folder: Path) -> None:
        self.embedder = embedder
        self._folder = folder
        self._recent = lru_cache(64)(lambda question: self.embed([question])[0])

    @property
    def identity(self) -> str:
        return f"{self.embedder.identity} in context"

    def read(self, occurrences: Sequence[Occurrence]) -> Vectors:
        """Many at once are stored examples, whose vectors are kept on disk. A request's are not."""
        questions = [
            json.dumps([each.window(_NEAR), "".join(each.window(_WIDE)), each.title]) for each in occurrences
        ]
        if len(questions) == 1:
            vectors = self._recent(questions[0])
        else:
            vectors = remembered_vectors(self, questions, self._folder, "Reading the examples")
        return np.reshape(vectors, (len(questions), len(VIEWS), -1))

    def embed(self, texts: Sequence[str]) -> Vectors:
        windows, passages, titles = zip(*map(json.loads, texts), strict=True)
        near = self.near([(before, phrase, after) for before, phrase, after in windows])
        titles = tuple(title or passage for title, passage in zip(titles, passages, strict=True))
        distinct = sorted({*passages, *titles})
        vectors = dict(zip(distinct, self.embedder.embed(distinct), strict=True))
        wide = np.array([[vectors[text] for text in pair] for pair in zip(passages, titles, strict=True)])
        return np.concatenate([near, wide], axis=1).reshape(len(texts), -1)

    def near(self, windows: Sequence[tuple[str, str, str]]) -> Vectors:
        return self.embedder.embed_in_context([(b[-_LONGEST_SIDE:], phrase, a) for b, phrase, a in windows])

    @cached_property
    def fields(self) -> Vectors:
        return self.embedder.embed([" ".join(field.split()) for field in _FIELDS.split(";")])


class Glosses:
    """A gloss is a name with its definition: the sense's own, or that of a term below it that has the word too.

    A context scores its likeness to the nearest glosses, less its likeness to the nearest fields of knowledge, plus
    the likeness of the word's own vector here and in the glosses.
    """

    def __init__(self, terms: TermIndex, reader: Reader) -> None:
        self._terms = terms
        self._reader = reader
        self._glosses = lru_cache(256)(self._read_glosses)

    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement] | None:
        if (number := self._terms.number(sense)) is None or not self._terms.at(number).label:
            return None
        judgements = []
        for occurrence, views in zip(occurrences, self._reader.read(occurrences), strict=True):
            labels, glosses = self._glosses(number, occurrence.phrase.lower())
            likeness = views[1:] @ glosses[:, 1].T
            lead = _top(likeness, _BEST_GLOSSES) - _top(views[1:] @ self._reader.fields.T, _BEST_FIELDS)
            word = _top(glosses[:, 0] @ views[0], _BEST_GLOSSES) - _USUAL_WORD
            score = lead @ (0.5, 0.5, _TITLE) + _WORD * word - _THRESHOLD
            odds = float(_SLOPE * score * min(len(occurrence.topic) / 10, 1))  # A few words can't say much.
            judgements.append(Judgement(odds, (Evidence("definition", labels[likeness[0].argmax()], odds),)))
        return judgements

    def _read_glosses(self, sense: int, phrase: str) -> tuple[list[str], Vectors]:
        terms = self._terms
        term = terms.at(sense)
        kinds = ", ".join(filter(None, [term.label, *(parent.label for parent in terms.parents(term.iri))]))
        glosses = [(term.label or "", ("", phrase, f", {kinds}. {term.definition or ''}"[:300]))]
        for number in (sense, *evenly(terms.hierarchy.descendants([sense], IS_A_OR_PART_OF), _RELATIVES)):
            entry = terms.entry(number)
            names = [name.text for name in entry.names[:20]] or [""]
            texts = (f"{name}. {(entry.definition or '')[:200]}" for name in names)
            uses = [
                Occurrence.at(text, *span, Document()) for text in texts for span in uses_of(phrase, text)
            ]
            if uses:
                glosses.append((names[0], min(uses, key=lambda use: len(use.before)).window(25)))
        labels, windows = zip(*glosses[:2], *evenly(glosses[2:], _GLOSSES), strict=True)
        return list(labels), self._reader.near(windows)


def _top(likeness: np.ndarray, most: int) -> np.ndarray:
    return np.asarray(np.sort(likeness)[..., -most:].mean(axis=-1))

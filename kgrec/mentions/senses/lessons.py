"""The stored occurrences by word and sense, and the classifiers that were fitted to them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

from kgrec.mentions.senses.learning import Classifier
from kgrec.mentions.senses.occurrence import Occurrence, evenly, form
from kgrec.model.identifiers import digest
from kgrec.model.senses import Example
from kgrec.store.cache import Cache
from kgrec.terms.index import TermIndex
from kgrec.text.normalise import key
from kgrec.text.tokens import base_form

FEWEST_TEXTS = 20  # For learning without labels.
MOST = 1_000  # Examples of one label, or texts, that a classifier learns from. Fitting is cubic in this.
_REMEMBERED = 500
_VERSION = 3

Uses = Callable[[str], Sequence[Example]]  # Finds a phrase in stored texts.


def no_uses(phrase: str) -> Sequence[Example]:
    return ()


@dataclass(frozen=True)
class Lesson:
    """The examples that one classifier learns from."""

    word: str
    examples: Sequence[Example]

    @classmethod
    def unseen(cls, word: str, examples: Iterable[Example], most: int = MOST) -> Self | None:
        """The texts without their labels, if there are enough."""
        texts = sorted({replace(each, term="", label=None) for each in examples}, key=_order)
        return cls(word, evenly(texts, most)) if len(texts) >= FEWEST_TEXTS else None

    @cached_property
    def stamp(self) -> str:
        return digest(_VERSION, self.examples)

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        return list(map(Occurrence.of, self.examples))

    @cached_property
    def labels(self) -> list[bool]:
        return [bool(example.label) for example in self.examples]

    @cached_property
    def sources(self) -> list[str]:
        return [example.source for example in self.examples]

    @cached_property
    def documents(self) -> int:
        """How many documents the scarcer label comes from."""
        return min(len({e.source for e in self.examples if e.label is label}) for label in (True, False))


class Lessons:
    """Without a `cache`, classifiers are kept in memory alone."""

    def __init__(self, terms: TermIndex, examples: Iterable[Example], cache: Cache | None = None) -> None:
        self._cache = cache
        self._slot: Callable[[str, str], list[Classifier]] = lru_cache(_REMEMBERED)(lambda *_: [])
        self._word = lru_cache(10_000)(self._find_word)
        self._words: dict[str, str] = {}
        self._examples: dict[str, list[Example]] = defaultdict(list)
        for example in sorted(set(examples), key=_order):
            word = self._words.setdefault(form(example.word), form(example.word))
            self._words.setdefault(form(example.context[example.start : example.end]), word)
            self._examples[word].append(replace(example, term=terms.current(example.term)))
        self._senses = {word: sorted({e.term for e in found}) for word, found in self._examples.items()}
        self._unlabelled = {
            word: Lesson.unseen(word, (each for each in found if each.label is None))
            for word, found in self._examples.items()
        }
        self.labelled = {
            (word, sense): Lesson(word, chosen)
            for word, found in self._examples.items()
            for sense in self._senses[word]
            if (chosen := _labelled(found, sense))
        }

    def examples(self, phrase: str) -> list[Example]:
        return self._examples.get(self._word(phrase), [])

    def senses(self, phrase: str) -> list[str]:
        """The IRIs of the terms that the phrase has examples for."""
        return self._senses.get(self._word(phrase), [])

    def about(self, phrase: str, sense: str) -> Lesson | None:
        """None unless there are examples both for and against the sense."""
        return self.labelled.get((self._word(phrase), sense))

    def unlabelled(self, phrase: str) -> Lesson | None:
        return self._unlabelled.get(self._word(phrase))

    def fitted(
        self, kind: str, lesson: Lesson, sense: str, uses: str, fit: Callable[[], Classifier]
    ) -> Classifier:
        """`uses` stands for all else that the classifier depends on.

        Requests may name any sense, so only those that were loaded are kept on disk.
        """
        name, stamp = f"sense/{kind}/{lesson.word}/{sense}", lesson.stamp + uses
        slot = self._slot(name, stamp)
        if not slot:
            cache = self._cache if sense in self._senses.get(lesson.word, ()) else None
            slot.append(cache.get(name, stamp, Classifier, fit) if cache else fit())
        return slot[0]

    def _find_word(self, phrase: str) -> str:
        """A word goes by its own stems, by those of a span that was labelled as it, or by its singular's."""
        return self._words.get(form(phrase)) or self._words.get(base_form(key(phrase), self._words), "")


def _order(example: Example) -> tuple[str, int, str]:
    """One that doesn't depend on the file's or the store's."""
    return example.source, example.start, digest(example)


def for_and_against(examples: Sequence[Example], sense: str) -> tuple[list[Example], list[Example]]:
    """An occurrence that means another term is an example against this one, unless it has its own label."""
    own = [each for each in examples if each.term == sense and each.label is not None]
    judged = {(each.context, each.start) for each in own}
    others = [each for each in examples if each.label and (each.context, each.start) not in judged]
    false = [each for each in own if not each.label] + [replace(each, label=False) for each in others]
    return [each for each in own if each.label], false


def _labelled(examples: list[Example], sense: str) -> list[Example]:
    true, false = for_and_against(examples, sense)
    return [*evenly(true, MOST), *evenly(false, MOST)] if true and false else []

"""Every span of a text that may be a mention."""

import re
from collections.abc import Iterator

import numpy as np

from kgrec.mentions.abbreviations import Definition, definitions
from kgrec.mentions.codes import Memo, stem_code, stems
from kgrec.mentions.coordination import conjuncts
from kgrec.mentions.fit import Trait
from kgrec.mentions.phrases import Phrases
from kgrec.mentions.reader import THRESHOLD, Lexicon, Reader, Reading, Readings
from kgrec.mentions.scan import UNKNOWN, Tokens, bare, windows
from kgrec.records.decisions import Decisions

Span = tuple[int, int]
Candidates = dict[Span, Readings]

_SURE = 0.9
_ASIDE = re.compile(r"\s\(\w+\)")
_WORD = re.compile(r"\w+")


class Matcher:
    """For the terms that `allowed` marks."""

    def __init__(self, lexicon: Lexicon, phrases: Phrases, decisions: Decisions, allowed: np.ndarray) -> None:
        dictionary = lexicon.dictionary
        self._lexicon, self._speller = lexicon, lexicon.speller
        self._reader = Reader(lexicon, phrases, decisions, allowed)
        self._read = self._reader.read
        named = dictionary.codes[allowed[lexicon.terms.names.owners[dictionary.ranks]]]
        self._wanted = np.unique(np.concatenate([named, [UNKNOWN, *phrases.by_code]]))
        self._stems = dictionary.stems | phrases.stems
        self._token_codes: Memo[str, int] = Memo(self._code)
        self._piece_codes: Memo[str, int] = Memo(lambda piece: self._token_codes[bare(piece)])
        self._clips: Memo[str, list[tuple[int, str, Reading]]] = Memo(lambda phrase: list(self._clip(phrase)))

    def candidates(self, text: str) -> Candidates:
        tokens = Tokens.of(text, self._piece_codes)
        found: Candidates = {}
        several: list[Span] = []
        for firsts, lasts in windows(tokens.codes, self._wanted):
            for start, end, is_long in tokens.spans(firsts, lasts):
                if readings := self._read[text[start:end]]:
                    found[start, end] = readings
                    if is_long and readings[0].score >= THRESHOLD:
                        several.append((start, end))
        if several:
            self._coordinate(text, several, found)
            self._add_clipped(text, tokens, several, found)
        if defined := definitions(text):
            self._expand(text, tokens, defined, found)
        return found

    def _coordinate(self, text: str, several: list[Span], found: Candidates) -> None:
        starts, ends = map(set, zip(*several, strict=True))
        for span in several:
            for start, end, phrase in conjuncts(text, *span, starts, ends):
                readings = self._read[phrase]
                if readings and (start, end) not in found and readings[0].term != found[span][0].term:
                    found[start, end] = _with(readings, Trait.COORDINATED)

    def _add_clipped(self, text: str, tokens: Tokens, several: list[Span], found: Candidates) -> None:
        """Once a text has said `gene expression`, it may just say `expression`."""
        phrases = dict.fromkeys(text[start:end] for start, end in several)
        clips = {(code, noun, each.term): each for p in phrases for code, noun, each in self._clips[p]}
        for (code, noun, term), reading in clips.items():
            (places,) = (tokens.codes == code).nonzero()
            for start, end, _ in tokens.spans(places, places):
                others = found.get((start, end), ())
                if (
                    self._speller.words(text[start:end])[-1].noun == noun
                    and all(other.score < reading.score and other.term != term for other in others)
                    and (readings := self._reader.ruled(text[start:end], (reading, *others)))
                ):
                    found[start, end] = readings

    def _clip(self, phrase: str) -> Iterator[tuple[int, str, Reading]]:
        reading, words = self._read[phrase][0], self._speller.words(phrase)
        if len(words) == 2 and reading.score >= _SURE and words[1].lemma == words[1].noun:
            modifier, head = words
            if self._lexicon.usage.stands_for(head.lemma, modifier.lemma, reading.term):
                yield stem_code(head.stem), head.noun, reading.plus(Trait.CLIPPED)

    def _expand(self, text: str, tokens: Tokens, defined: list[Definition], found: Candidates) -> None:
        """Reads each abbreviation as its long form, alone or within a longer name, and as nothing else."""
        long_forms = {each.short: text[each.start : each.end] for each in reversed(defined)}
        long_forms = {short + "s": long for short, long in long_forms.items()} | long_forms
        asides = {each.at for each in defined if each.at > each.start}
        long_codes = {short: self._token_codes[long] for short, long in long_forms.items()}
        codes = tokens.codes.copy()
        used = np.zeros(len(codes) + 1, np.int64)
        for token, start, end in tokens.among(long_forms):
            short = text[start:end]
            codes[token], used[token + 1] = 0 if start in asides else long_codes[short], 1
            readings = self._abbreviated(short, long_forms[short])
            found.pop((start, end), None)
            if readings:
                found[start, end] = readings
        used = used.cumsum()
        for firsts, lasts in windows(codes, self._wanted):
            keep = (
                (used[lasts + 1] > used[firsts])
                & (lasts > firsts)
                & (codes[firsts] != 0)
                & (codes[lasts] != 0)
            )
            for start, end, _ in tokens.spans(firsts[keep], lasts[keep]):
                phrase = _WORD.sub(
                    lambda word: long_forms.get(word[0], word[0]), _ASIDE.sub("", text[start:end])
                )
                if (start, end) not in found and (readings := self._read[phrase]):
                    found[start, end] = _with(readings, Trait.ABBREVIATED)

    def _abbreviated(self, short: str, long: str) -> Readings:
        """Where no term has the long form, one that has the short form stays if its names come close."""
        if (readings := self._read[long]) and readings[0].score >= THRESHOLD:
            return self._reader.ruled(short, _with(readings, Trait.ABBREVIATED))
        said = set(stems(self._speller.words(long)))
        return tuple(
            reading
            for reading in self._read[short]
            if any(
                2 * len(said.intersection(stems(self._speller.words(name.text)))) > len(said)
                for name in self._lexicon.terms.entry(reading.term).names
            )
        )

    def _code(self, token: str) -> int:
        found = stems(self._speller.words(token))
        return sum(map(stem_code, found)) if self._stems.issuperset(found) else UNKNOWN


def _with(readings: Readings, trait: Trait) -> Readings:
    return tuple(reading.plus(trait)._replace(trim=(0, 0)) for reading in readings)

"""Every span of a text that may be a mention."""

import re
from collections.abc import Iterator

import numpy as np

from kgrec.mentions.abbreviations import Definition, definitions
from kgrec.mentions.capitals import calmed
from kgrec.mentions.codes import stems
from kgrec.mentions.coordination import conjuncts, stacked
from kgrec.mentions.lexicon import Lexicon
from kgrec.mentions.phrases import Phrases
from kgrec.mentions.reader import Reader
from kgrec.mentions.readings import THRESHOLD, Candidates, Readings, Trait
from kgrec.mentions.scan import MOST_CHARACTERS, CodeSet, Scanner, Span, Tokens
from kgrec.mentions.support import in_context, is_unfinished
from kgrec.records.decisions import Decisions

_UNKNOWN_CODES = 1 << 40
_LONGEST_WORD = 100
_IN = re.compile(r"\b[Ii]n[\s-]")  # A run never opens with a link, though `in situ hybridization` does.
_FILLER = re.compile(r"(?:left|right|upper|lower|very|\w+(?:al|ar|ary|ic|ior|ous|ly))\s")
_LINK = re.compile(r"\s(?:of|the|his|her|both|is|are|was|were)\s$")
_ASIDE = re.compile(r"\s\(\w+\)")
_TWO_WORDS = re.compile(r"\w+\s\w+")
_WORD = re.compile(r"\w+")


def scanner_for(lexicon: Lexicon, phrases: Phrases) -> Scanner:
    known, words = lexicon.dictionary.stems | phrases.stems, lexicon.speller.words

    def code(token: str) -> int:
        if len(token) > _LONGEST_WORD:
            return -1
        total = 0
        for word in words(token):
            if word.code and word.stem not in known:
                return -1 - hash(token) % _UNKNOWN_CODES
            total += word.code
        return total

    return Scanner(code)


class Matcher:
    """For the terms that `allowed` marks."""

    def __init__(
        self, lexicon: Lexicon, scanner: Scanner, phrases: Phrases, decisions: Decisions, allowed: np.ndarray
    ) -> None:
        dictionary = lexicon.dictionary
        self._lexicon, self._scanner = lexicon, scanner
        self._reader = Reader(lexicon, phrases, decisions, allowed)
        self._read = self._reader.read
        self._after_in = tuple(dictionary.after_in | phrases.after_in)
        named = dictionary.codes[allowed[lexicon.terms.names.owners[dictionary.ranks]]]
        self._wanted = CodeSet(np.concatenate([named, np.array(list(phrases.by_code), np.int64)]))

    def candidates(self, text: str) -> Candidates:
        text = calmed(text, lambda word: any(Trait.ACRONYM in each.traits for each in self._read[word]))
        tokens = self._scanner.tokens(text)
        spans = [span for run in self._wanted.runs(tokens.codes) for span in tokens.spans(*run)]
        spans += [
            (start - 3, end)
            for start, end in spans
            if text.startswith(self._after_in, start) and _IN.match(text, start - 3, start)
        ]
        phrases = [text[start:end] for start, end in spans]
        meanings = {phrase: readings for phrase in set(phrases) if (readings := self._read[phrase])}
        found = in_context(text, tokens, spans, phrases, meanings)
        self._skip_fillers(text, tokens, found)
        self._coordinate(text, tokens, found)
        if defined := definitions(text):
            self._expand(text, tokens, defined, found)
        return found

    def _skip_fillers(self, text: str, tokens: Tokens, found: Candidates) -> None:
        """Reads `hypoplasia of the left kidney` as `hypoplasia of the kidney`."""
        codes, starts, ends = tokens
        may_be_linked = starts[1:-1] - ends[:-2] >= len(" of ")
        (places,) = (may_be_linked & (codes[:-2] > 0) & (codes[2:] > 0)).nonzero()
        for first, place, last in self._wanted.runs_without(codes, places + 1):
            start, at, end = starts.item(first), starts.item(place), ends.item(last)
            filler = end - start <= MOST_CHARACTERS and _FILLER.match(text, at, end)
            if filler and _LINK.search(text, start, at) and not is_unfinished(text, start, end):
                self._add(found, (start, end), text[start:at] + text[filler.end() : end], Trait.INTERRUPTED)

    def _coordinate(self, text: str, tokens: Tokens, found: Candidates) -> None:
        sure = [span for span, readings in found.items() if readings[0].score >= THRESHOLD]
        several = [(start, end) for start, end in sure if not text[start:end].isalnum()]
        starts, ends = {start for start, _ in several}, {end for _, end in several}
        last_items = [
            span
            for span in self._last_items(tokens)
            if _TWO_WORDS.fullmatch(text, *span) and not is_unfinished(text, *span)
        ]
        variants = [
            (span, each) for span in several + last_items for each in conjuncts(text, *span, starts, ends)
        ]
        if findings := [span for span in several if found[span][0].is_finding]:
            ends = {end for _, end in sure}
            variants += [(span, each) for span in findings for each in stacked(text, *span, ends)]
        for span, (start, end, phrase) in variants:
            self._add(found, (start, end), phrase, Trait.COORDINATED, found.get(span, ()))

    def _add(self, found: Candidates, span: Span, phrase: str, trait: Trait, inner: Readings = ()) -> None:
        """Reads a span as another phrase, unless it has readings or would only repeat the `inner` ones."""
        readings = () if span in found else self._read[phrase]
        if readings and not (inner and inner[0].term == readings[0].term):
            found[span] = _with(readings, trait)

    def _last_items(self, tokens: Tokens) -> list[Span]:
        """Where only the first of two is a term: the last two words of `renal and branchial anomalies`."""
        codes, coded = tokens.codes, self._scanner.codes
        (joints,) = ((codes[1:-2] == coded["and"]) | (codes[1:-2] == coded["or"])).nonzero()
        firsts = joints[self._wanted.among(codes[joints] + codes[joints + 3])]
        return tokens.spans(firsts + 2, firsts + 3) if len(firsts) else []

    def _expand(self, text: str, tokens: Tokens, defined: list[Definition], found: Candidates) -> None:
        """Reads each abbreviation as its long form, alone or within a longer name, and as nothing else."""
        coded = self._scanner.codes
        long_forms = {each.short: text[each.start : each.end] for each in reversed(defined)}
        meanings = {short: self._abbreviated(short, long) for short, long in long_forms.items()}
        long_forms = {
            form: long
            for short, long in long_forms.items()
            if coded[short] > 0 or coded[long] > 0
            for form in (short + "s", short)
        }
        if not long_forms:
            return
        asides = {each.at for each in defined if each.at > each.start}
        codes, changed = tokens.codes.copy(), []
        for token, start, end in _written_as(text, tokens, long_forms, coded):
            short = text[start:end]
            found.pop((start, end), None)
            if readings := meanings.get(short, meanings.get(short[:-1])):
                found[start, end] = readings
            if (code := coded[long_forms[short]]) > 0:
                codes[token] = 0 if start in asides else code
                changed.append(token)
        if not changed:
            return
        for start, end in tokens.spans(*self._wanted.runs_through(codes, np.array(changed))):
            phrase = _WORD.sub(lambda word: long_forms.get(word[0], word[0]), _ASIDE.sub("", text[start:end]))
            self._add(found, (start, end), phrase, Trait.ABBREVIATED)

    def _abbreviated(self, short: str, long: str) -> Readings:
        """Where no term has the long form, one that has the short form stays if its names come close."""
        if (readings := self._read[long]) and readings[0].score >= THRESHOLD:
            return self._reader.ruled(short, _with(readings, Trait.ABBREVIATED))
        if not (readings := self._read[short]):
            return ()
        words = self._lexicon.speller.words
        said = set(stems(words(long)))
        return tuple(
            reading
            for reading in readings
            if any(
                2 * len(said.intersection(stems(words(name.text)))) > len(said)
                for name in self._lexicon.terms.entry(reading.term).names
            )
        )


def _written_as(
    text: str, tokens: Tokens, words: dict[str, str], coded: dict[str, int]
) -> Iterator[tuple[int, int, int]]:
    """The place and offsets of each token that is one of the words, in the same case."""
    places = CodeSet(np.array([coded[word] for word in words], np.int64)).among(tokens.codes)
    found = zip(places.tolist(), tokens.starts[places].tolist(), tokens.ends[places].tolist(), strict=True)
    return ((place, start, end) for place, start, end in found if text[start:end] in words)


def _with(readings: Readings, trait: Trait) -> Readings:
    return tuple(reading.plus(trait)._replace(trim=(0, 0)) for reading in readings)

"""Readings that hold only where the rest of the text bears them out."""

import re
from collections.abc import Callable, Sequence

from kgrec.mentions.everyday import IDIOMS, is_idiom
from kgrec.mentions.forms import COPULAS, PREPOSITIONS, is_plural
from kgrec.mentions.readings import THRESHOLD, Candidates, Reading, Readings, Trait, ranked
from kgrec.mentions.scan import Span, Tokens
from kgrec.text.tokens import FUNCTION_WORDS

_ARTICLE = 5_000  # Characters. A longer text can be expected to spell out its less known acronyms.
_PEOPLE = (
    "patient|child|infant|baby|boy|girl|m[ae]n|wom[ae]n|male|female|adult|individual|subject|relative|sibling"
)
_NO_NOUNS = (
    rf"{'|'.join(sorted(FUNCTION_WORDS))}|but|not|since|\w+(?:ed|ing|ly)|(?:{_PEOPLE}|mouse|mice)(?:s|ren)?"
)
_NOUN = re.compile(rf"-\w|(?<=ing)\sthe\b|\s(?!(?:{_NO_NOUNS})\b)[a-z]")


def in_context(
    text: str, tokens: Tokens, spans: Sequence[Span], phrases: Sequence[str], meanings: dict[str, Readings]
) -> Candidates:
    """The readings of each span, given the phrase at each and what each phrase may mean anywhere."""
    spelt_out = {
        best.term
        for best, *_ in meanings.values()
        if best.score >= THRESHOLD and Trait.ACRONYM not in best.traits and not best.cue
    }

    def is_supported(phrase: str, reading: Reading) -> bool:
        if reading.cue:
            return bool((tokens.codes == reading.cue).any())
        return len(text) < _ARTICLE or reading.term in spelt_out or not _is_obscure(phrase, reading)

    meant = meanings | {
        phrase: ranked(
            each if is_supported(phrase, each) else each.plus(Trait.UNSUPPORTED) for each in readings
        )
        for phrase, readings in meanings.items()
        for reading in readings
        if not is_supported(phrase, reading)
    }
    found = {span: meant[phrase] for span, phrase in zip(spans, phrases, strict=True) if phrase in meant}
    vetoes = {phrase: veto for phrase, readings in meant.items() if (veto := _veto(phrase, readings[0]))}
    if vetoes:
        for span, phrase in zip(spans, phrases, strict=True):
            if phrase in vetoes and vetoes[phrase](text, *span):
                found[span] = tuple(each.plus(Trait.UNSUPPORTED) for each in meant[phrase])
    return found


def _is_obscure(phrase: str, reading: Reading) -> bool:
    """An acronym that is no label, and either not exact or of two letters."""
    traits = reading.traits
    return Trait.ACRONYM in traits[1:] and (traits[0] is not Trait.SYNONYM or len(phrase) < 3)


def _veto(phrase: str, reading: Reading) -> Callable[[str, int, int], bool] | None:
    """How to tell from the words around it that the phrase is part of something else, if it may be."""
    if phrase in IDIOMS:
        return is_idiom
    if reading.is_finding and not reading.is_name:
        words = phrase.split()
        if phrase.isalnum() or phrase.endswith(("ing", "lar", "ic")) or not COPULAS.isdisjoint(words):
            return _goes_on
        if Trait.SHORTENED in reading.traits or not PREPOSITIONS.isdisjoint(words):
            return is_unfinished
    return None


def is_unfinished(text: str, start: int, end: int) -> bool:
    """Whether the span stops short of its noun, as in `loss of hair follicles`. A plural is a noun itself."""
    return not is_plural(text[start:end]) and _goes_on(text, start, end)


def _goes_on(text: str, start: int, end: int) -> bool:
    """`Abnormal cell contacts` are no abnormal cell morphology, and `neoplastic potential` is no neoplasm."""
    return _NOUN.match(text, end) is not None

"""Readings that hold only where the rest of the text bears them out."""

import re
from collections.abc import Sequence

from kgrec.mentions.everyday import IDIOMS, is_idiom
from kgrec.mentions.readings import THRESHOLD, Candidates, Reading, Readings, Trait, ranked
from kgrec.mentions.scan import Span, Tokens
from kgrec.text.tokens import FUNCTION_WORDS

_ARTICLE = 5_000  # Characters. A longer text can be expected to spell out its less known acronyms.
_GOES_ON = re.compile(rf"-\w|\s(?!(?:{'|'.join(sorted(FUNCTION_WORDS))}|but|not|\w+(?:ed|ing|ly))\b)[a-z]")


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

    meant = {
        phrase: readings
        if all(is_supported(phrase, each) for each in readings)
        else ranked(each if is_supported(phrase, each) else each.plus(Trait.UNSUPPORTED) for each in readings)
        for phrase, readings in meanings.items()
    }
    found = {span: meant[phrase] for span, phrase in zip(spans, phrases, strict=True) if phrase in meant}
    risky = {phrase for phrase, (best, *_) in meant.items() if phrase in IDIOMS or _may_be_cut_short(best)}
    for span in (
        [span for span, phrase in zip(spans, phrases, strict=True) if phrase in risky] if risky else ()
    ):
        if _GOES_ON.match(text, span[1]) if _may_be_cut_short(found[span][0]) else is_idiom(text, *span):
            found[span] = tuple(each.plus(Trait.UNSUPPORTED) for each in found[span])
    return found


def _is_obscure(phrase: str, reading: Reading) -> bool:
    """An acronym that is no label, and either not exact or of two letters."""
    traits = reading.traits
    return Trait.ACRONYM in traits[1:] and (traits[0] is not Trait.SYNONYM or len(phrase) < 3)


def _may_be_cut_short(reading: Reading) -> bool:
    """`Abnormal cell` is no abnormal cell morphology in `abnormal cell contacts`."""
    return reading.is_finding and Trait.SHORTENED in reading.traits

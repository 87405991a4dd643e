"""English text cut into clauses, each marked where it calls its subject absent or normal.

The cues and their scopes follow the approach of NegEx (Chapman et al., 2001).
"""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from kgrec.text.placeholders import filled_key


class Claim(StrEnum):
    PRESENT = "PRESENT"
    ABSENT = "ABSENT"
    NORMAL = "NORMAL"


class Clause(NamedTuple):
    """Clauses with the same `sentence` number lie between the same full stops, semicolons or contrasts."""

    start: int
    end: int
    sentence: int
    claim: Claim


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.VERBOSE | re.IGNORECASE)


_SENTENCE_END = _pattern(r"""
      [;!?\n] | (?<!\b[a-z]) (?<!\bal) (?<!\bvs) \. (?=\s|$|(?-i:[A-Z][a-z]))
    | \b(but|however|although|though|whereas|while|except|despite|apart\ from|other\ than)\b
""")
_CLAUSE_END = _pattern(r"(?<!\d),|,(?!\d)|(?<!\w)[(\[]|[)\]](?=[\s,]|$)")
_BE = r"(is|are|was|were|be|been|remain(s|ed)?|appear(s|ed)?|seem(s|ed)?|look(s|ed)?)"
_VERB = _pattern(rf"\b({_BE}|has|have|had|show(s|ed)?|reveal(s|ed)?|display(s|ed)?|exhibit(s|ed)?)\b")
_AS_THE_CONTROL = r"(to|from|as)\s(th(at|ose)\s(of|in)\s)?(the\s)?(wild[\s-]?type|wt|controls?)"
# What is said of the words before it: "seizures were not observed", "hearing: normal".
_PREDICATE = _pattern(rf"""
    \b(?:
      (?P<ABSENT> not\s(\w+ly\s)?(been\s)?(present|seen|observed|found|noted|detected|reported|evident)
        | ruled\sout | (absent|denied|excluded|none|no|(?<!-)negative)
          (?=\s*$|\s(in|at|on|from|and)\b) )
    | (?P<NORMAL> (not|\bun)\s?(\w+ly\s)?(affected|altered|changed|impaired|different|remarkable|eventful)
          (?=\s*$|\s(in|at|on|by|from|and|under|compared|relative|between|with|when)\b)
        | (not|n't)\s(\w+ly\s)?(differ|change)\b | no\s(\w+\s)?(change|difference|effect)s?(?=\s*$)
        | (similar|comparable|identical|indistinguishable|same)\s{_AS_THE_CONTROL}
        | within\s(the\s)?normal | (?<!not\s)appropriate\sfor\s(\w+\s)?age
        | (?<!than\s)(?<!above\s)(?<!below\s)(?<!of\s)(?<!not\s)
          (normal|normally|intact)(?=\s*$|\s(in|at|on|for|and|under|with|when|until)\b) )
    )\b
""")
# What is said of the words after it: "no seizures", "normal hearing".
_DETERMINER = _pattern(r"""
    (?<![\w-])(?:
      (?P<ABSENT> no(?!\slonger) | not(?!\s(only|normal|otherwise)) | \w+n['’]t | never | none | neither | without
        | den(y|ies|ied) | negative\sfor | free\s(of|from) | absence\sof | absent )
    | (?P<NORMAL> (?<!than\s)(?<!above\s)(?<!below\s)(?<!not\s)
        (normal|healthy|unaffected|unaltered|unchanged|unremarkable|uneventful) )
    )(?=\s)
""")
_SCOPE_END = {
    Claim.ABSENT: _pattern(rf"""\b(
        and\s(?=(an?|the|s?he|it|they|his|her|its|their|there|has|had|have|{_BE}|\w+ed)\b|\w+\s\w)
        | with | because | due\sto | who | which | until )"""),
    Claim.NORMAL: _pattern(r"\b(and|with|without|no|because|due\sto|who|which|until)\b"),
}
_LEFT_OPEN = _pattern(r"(\b(can)?not|n['’]t)\s(be\s|been\s)?(\w+ly\s)?(ruled?\sout|excluded?)\b")
# It ends the scope of a cue that may lie in the subject: "healthy mice developed tumours".
_MAIN_VERB = _pattern(rf"{_VERB.pattern}|\b(develop(s|ed)?|present(s|ed))\b")
_DENIES_A_WHOLE_LIST = _pattern(r"\b(den(y|ies|ied)|negative\sfor)\b")
_JOINT = _pattern(r"\b(and|with)\b")
_PREDICATE_END = _pattern(r"\b(and|with|until)\b")
_CLOSES_A_DENIED_LIST = _pattern(r"\bn?or\b")
_PLURAL_SUBJECT = _pattern(r"\band\b.*\b(are|were)\b")
_SINGULAR_SUBJECT = _pattern(r"\b(and\b(?!.*\band\b).*\b(is|was)|with\b(?!.*\bwith\b).*\bbeing)\b")
_CONTROL = _pattern(r"controls?")
# One of these is in every cue above.
_CUE = re.compile(
    r"\bno|n['’]t|ne(?:ver|ither|gative)|without|den[yi]|free|absen|ruled|exclud|:|\bun"
    r"|healthy|similar|comparable|identical|indistinguishable|same|appropriate|intact|control"
)
_WORD = re.compile(r"\w")
_LONGEST_LIST = 12  # Clauses.
_LONGEST_SUBJECT = 300  # Characters.

Span = tuple[int, int]


def clauses(text: str, names: Iterable[Span] = ()) -> list[Clause]:
    """The text's clauses, in order. A comma or a cue inside one of the spans in `names` is part of the name.

    >>> text = "Cough but no rash, fever or pain. Hearing was normal."
    >>> [(text[c.start : c.end], c.claim.name) for c in clauses(text)]  # doctest: +NORMALIZE_WHITESPACE
    [('Cough', 'PRESENT'), ('no rash', 'ABSENT'), ('fever or pain', 'ABSENT'),
     ('Hearing was normal', 'NORMAL')]
    """
    letters = list(text)
    for start, end in names:
        letters[start:end] = "x" * (end - start)
    masked = _LEFT_OPEN.sub(lambda doubt: "x" * len(doubt[0]), "".join(letters))
    found = []
    for number, sentence in enumerate(_between(_SENTENCE_END, masked, 0, len(text))):
        for start, end, claim in _claims(masked, list(_between(_CLAUSE_END, masked, *sentence))):
            if _WORD.search(masked, start, end):
                found.append(Clause(*_trimmed(masked, start, end), number, claim))
    return found


def has_cue(text: str) -> bool:
    """A quick test. A text that fails it calls nothing absent or normal."""
    return bool(_CUE.search(text.casefold()))


def _between(separator: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Span]:
    for match in separator.finditer(text, start, end):
        yield _trimmed(text, start, match.start())
        start = match.end()
    yield _trimmed(text, start, end)


def _trimmed(text: str, start: int, end: int) -> Span:
    rest = text[start:end].lstrip()
    return end - len(rest), end - len(rest) + len(rest.rstrip())


def _claims(text: str, spans: list[Span]) -> list[tuple[int, int, Claim]]:
    """The claims of one sentence. A cue reaches across commas only through a list."""
    claims: list[tuple[int, int, Claim]] = []
    denied_through = -1
    for number, (start, end) in enumerate(spans):
        if number <= denied_through:
            claims.append((start, end, Claim.ABSENT))
            continue
        own = list(_own_claims(text, start, end))
        if claims and text[start - 1] in "([" and _PREDICATE.fullmatch(text, start, end):
            claims[-1] = (*claims[-1][:2], own[0][2])
        if own[0][2] is not Claim.PRESENT and _PLURAL_SUBJECT.search(
            text, start, min(own[0][1], start + _LONGEST_SUBJECT)
        ):
            for earlier in reversed(range(max(0, len(claims) - _LONGEST_LIST), len(claims))):
                if _VERB.search(text, *claims[earlier][:2]):
                    break
                claims[earlier] = (*claims[earlier][:2], own[0][2])
        claims += own
        if own[-1][2] is Claim.ABSENT and not _PREDICATE.search(text, start, end):
            for later, item in enumerate(spans[number + 1 : number + _LONGEST_LIST], number + 1):
                if _VERB.search(text, *item):
                    break
                if _CLOSES_A_DENIED_LIST.search(text, *item) or (
                    _DENIES_A_WHOLE_LIST.search(text, start, end) and _JOINT.search(text, *item)
                ):
                    denied_through = later
                    break
    return claims


def _own_claims(text: str, start: int, end: int) -> Iterator[tuple[int, int, Claim]]:
    """The claims between two commas."""
    _, colon, value = text[start:end].rpartition(":")
    if colon and value and filled_key(".".join(value.strip()) if len(value.strip()) == 2 else value) is None:
        yield start, end, Claim.ABSENT
        return
    if _CONTROL.fullmatch(text, start, end):
        yield start, end, Claim.NORMAL
        return
    for cue in _PREDICATE.finditer(text, start, end):
        subject = _subject(text, start, cue.start())
        yield from _determined(text, start, subject)
        joint = _PREDICATE_END.search(text, cue.end(), end)
        stop = joint.start() if joint else end
        if subject < stop:
            yield subject, stop, Claim(str(cue.lastgroup))
        start = max(start, stop)
    yield from _determined(text, start, end)
    if start == end:
        yield start, end, Claim.PRESENT


def _subject(text: str, start: int, cue: int) -> int:
    """Where a predicate's subject starts: at the last "and" or "with" that can't be inside it."""
    start = max(start, cue - _LONGEST_SUBJECT)
    verb = _VERB.search(text, start, cue)
    joints = list(_JOINT.finditer(text, verb.end(), cue)) if verb else []
    if joints:
        return joints[-1].start()
    singular = _SINGULAR_SUBJECT.search(text, start, cue)
    return singular.start() if singular else start


def _determined(text: str, start: int, end: int) -> Iterator[tuple[int, int, Claim]]:
    while cue := _DETERMINER.search(text, start, end):
        claim = Claim(str(cue.lastgroup))
        stop = _SCOPE_END[claim].search(text, cue.end(), end)
        if claim is Claim.NORMAL or cue[0].lower() == "without":
            stop = _MAIN_VERB.search(text, cue.end(), stop.start() if stop else end) or stop
        if start < cue.start():
            yield start, cue.start(), Claim.PRESENT
        start = stop.start() if stop else end
        yield cue.start(), start, claim
    if start < end:
        yield start, end, Claim.PRESENT

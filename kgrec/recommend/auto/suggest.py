"""A field's suggestions, best first."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from kgrec.model.recommendations import Recommendation
from kgrec.recommend.arrays import highest
from kgrec.recommend.auto.candidates import Candidate
from kgrec.recommend.auto.evidence import Evidence
from kgrec.recommend.auto.explain import described, explained
from kgrec.text.placeholders import filled_key

LIKELY = 0.5  # More likely than not.
_LEAST_FOR_A_PHRASE = 0.02  # Below this, words copied from the form are clutter.


def ranked(evidence: Evidence, chances: np.ndarray) -> Iterator[tuple[int, float]]:
    """The places and chances of the shortlisted candidates that are worth showing."""
    candidates, listed = evidence.candidates, chances.tolist()
    for _, pool, place in sorted(
        [(-int(1e6 * chance), candidates[at].pool, at) for at, chance in enumerate(listed)]
    ):
        found = candidates[place]
        if (
            found.number >= 0
            or found.term
            or (listed[place] >= _LEAST_FOR_A_PHRASE and filled_key(found.text) == pool)
        ):
            yield place, listed[place]


def suggestions(evidence: Evidence, chances: np.ndarray, limit: int) -> list[Recommendation]:
    chances = _towards_terms(evidence, chances)
    found = explained(evidence, list(islice(ranked(evidence, chances), limit)))
    if len(found) < limit:
        # Past the shortlist, values share the chance of "something else" by how many studies use them.
        choices, rest, last = (
            evidence.choices,
            max(1 - float(chances.sum()), 0),
            found[-1].score if found else 1,
        )
        for candidate, share in islice(_others(evidence, limit), limit - len(found)):
            last = min(last, rest * share)
            found.append(described(choices, candidate, last))
    return found


def _towards_terms(evidence: Evidence, chances: np.ndarray) -> np.ndarray:
    """A binding asks for terms. So a wording that one other study uses, such as "liver tumor", gives half its
    chance to the longest term in it that several use, unless the form makes that very wording likely."""
    if not evidence.choices.has_terms or evidence.home.known:
        return chances
    candidates, shared = evidence.candidates, chances.copy()
    longest_last = sorted(evidence.rivals.nested, key=lambda pair: len(candidates[pair[0]].words))
    terms = {outer: at for at, outer in longest_last if candidates[at].term and candidates[at].studies > 1}
    for place, term in terms.items():
        if candidates[place].studies == 1 and not candidates[place].term and chances[place] < LIKELY:
            shared[place] /= 2
            shared[term] += shared[place]
    return shared


def _others(evidence: Evidence, limit: int) -> Iterator[tuple[Candidate, float]]:
    choices, shortlist, typed = evidence.choices, evidence.shortlist, evidence.typed
    skipped = {*shortlist.candidates, *shortlist.excluded}
    mass, wanted = choices.mass, limit + len(skipped)
    numbers = highest((mass + 1) * choices.untied * (shortlist.fits > 0), wanted)
    terms = [hit.owner for hit in shortlist.search(wanted)] if typed else choices.broadest[:wanted]
    total = choices.index.studies + 1
    values = ((choices.of_value(number), float(mass[number]) / total) for number in numbers)
    unused = ((choices.of_term(number), 1 / (total + choices.term_count)) for number in terms)
    for candidate, share in chain(values, unused):
        if candidate.pool not in skipped:
            skipped.add(candidate.pool)
            yield candidate, share

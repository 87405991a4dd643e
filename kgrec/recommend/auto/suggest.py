"""A field's suggestions, best first."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from kgrec.model.recommendations import Recommendation
from kgrec.recommend.auto.choices import Candidate
from kgrec.recommend.auto.evidence import Evidence
from kgrec.recommend.auto.explain import described, explained

_LEAST_FOR_A_PHRASE = 0.02  # Below this, words copied from the form are clutter.


def ranked(evidence: Evidence, chances: np.ndarray) -> list[tuple[int, float]]:
    """The places and chances of the shortlisted candidates that are worth showing."""
    candidates = evidence.candidates
    found = [
        (place, chance)
        for place, chance in enumerate(chances.tolist())
        if chance >= _LEAST_FOR_A_PHRASE or candidates[place].number >= 0 or candidates[place].term
    ]
    return sorted(found, key=lambda each: (-round(each[1], 7), candidates[each[0]].pool))


def suggestions(evidence: Evidence, chances: np.ndarray, limit: int) -> list[Recommendation]:
    best = ranked(evidence, chances)[:limit]
    found = explained(evidence, [place for place, _ in best], [chance for _, chance in best])
    if len(found) < limit:
        # Past the shortlist, values share the chance of "something else" by how many studies use them.
        choices, rest, last = (
            evidence.choices,
            max(1 - float(chances.sum()), 0),
            found[-1].score if found else 1,
        )
        for candidate, share in islice(_others(evidence, limit), limit - len(found)):
            last = min(last, rest * share)
            found.append(described(choices, candidate, last, []))
    return found


def _others(evidence: Evidence, limit: int) -> Iterator[tuple[Candidate, float]]:
    choices, shortlist, typed = evidence.choices, evidence.shortlist, evidence.typed
    skipped = {*shortlist.candidates, *shortlist.excluded}
    mass, wanted = np.maximum(choices.index.column("mass"), 0).round(6), limit + len(skipped)
    numbers = choices.strongest(mass + 1, shortlist.fits > 0, wanted)
    numbers.sort(key=lambda number: (-mass[number], choices.index.pools[number]))
    terms = [hit.owner for hit in shortlist.search(wanted)] if typed else choices.broadest[:wanted]
    total = float(mass.sum()) + 1
    values = ((choices.of_value(number), float(mass[number]) / total) for number in numbers)
    unused = ((choices.of_term(number), 1 / (total + choices.term_count)) for number in terms)
    for candidate, share in chain(values, unused):
        if candidate.pool not in skipped:
            skipped.add(candidate.pool)
            yield candidate, share

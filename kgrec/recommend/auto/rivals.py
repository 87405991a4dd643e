"""What the candidates say of each other, where they have words in common."""

from collections import defaultdict
from collections.abc import Sequence

from kgrec.recommend.auto.candidates import Candidate


class Rivals:
    """Only the first `shortlisted` candidates are evidence. `votes` and `surest` are by candidate.

    `nested` has the places of each candidate and another that has all its words, as "liver" and "liver tumor".
    """

    def __init__(
        self, candidates: Sequence[Candidate], shortlisted: int, votes: list[float], surest: list[float]
    ) -> None:
        voted: dict[int, float] = defaultdict(float)
        having: dict[int, list[int]] = defaultdict(list)
        for place, candidate in enumerate(candidates):
            for word in candidate.weights:
                voted[word] += votes[place] if place < shortlisted else 0
                having[word].append(place)
        self.nested = [
            (inner, outer)
            for inner, each in enumerate(candidates)
            for outer in (having[each.name.words[0]] if each.words else ())
            if inner != outer and each.words <= candidates[outer].words
        ]
        all_voted = sum(voted.values()) or 1
        self.evidence = [_of_words(each, voted, all_voted) for each in candidates]
        for inner, outer in self.nested:
            if outer < shortlisted:
                row = self.evidence[inner]
                row[:3] = row[0] + 1, row[1] + votes[outer], max(row[2], surest[outer])
            if inner < shortlisted:
                row, within = self.evidence[outer], candidates[inner]
                row[3:6] = row[3] + 1, max(row[4], within.studies), row[5] or bool(within.term)


def _of_words(candidate: Candidate, voted: dict[int, float], all_voted: float) -> list[float]:
    """Room for the count, votes and surest rule of the candidates around it, and for the count, most studies and
    any term of those within it. Then the votes for its words: their mean, their least, and their share of all."""
    mean = total = 0.0
    least = 1.0
    for word, weight in candidate.weights.items():
        vote = voted[word]
        mean += weight * vote
        total += vote
        least = vote if vote < least else least
    return [0, 0, 0, 0, 0, 0, mean / candidate.weight, least, total / all_voted]

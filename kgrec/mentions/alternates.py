"""Words that an ontology treats as interchangeable, such as `anomaly` and `abnormality`, read from its synonyms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from kgrec.mentions.codes import Speller
from kgrec.text.tokens import FUNCTION_WORDS

# Tuned on CRAFT, GSC+ and ID-68.
_FEWEST_TERMS = 3
_LEAST_SHARE = 0.1
_FEWEST_IDLE = 10

# Ontologies tend to keep to one of these, so their synonyms don't show that writers use them all.
_EQUIVALENTS = [
    "abnormality abnormal anomaly anomalous malformation defect deformity manifestation involvement",
    "multiple numerous",
    "absent absence aplasia agenesis",
    "neoplasm tumor",
    "disease disorder",
    "skeleton bone",
    "cerebrum brain",
    "distinctive unusual peculiar characteristic",
    "advanced accelerated",
    "neuroma neurinoma",
    "spot macule patch",
    "tag appendage",
]
# A text may have any of the later words for the first, but they say too little to be replaced by it.
_VAGUER = [
    "abnormality lesion problem",
    "defect disease",
    "neoplasm cancer malignancy",
    "disability difficulty handicap",
    "retardation handicap",
    "difficulty problem",
    "impairment difficulty problem",
]
# A description of a finding goes without these: a pituitary (gland) tumor, a (specific) learning disability.
IMPLIED = frozenset(
    {"system", "tract", "gland", "morphology", "morphological", "pattern", "specific", "localized"}
)

Stems = tuple[str, ...]


def alternates(names: Iterable[tuple[int, Stems]], speller: Speller) -> dict[str, list[str]]:
    """For each stem in a name, the stems that a text may have in its place, given terms' exact names.

    Two stems alternate if they are all that tells apart two names of one term, in several terms and in a fair
    share of the terms that use the rarer one, and if they more often do that than tell two terms apart.
    """
    frames: defaultdict[Stems, list[tuple[str, int]]] = defaultdict(list)
    users: defaultdict[str, set[int]] = defaultdict(set)
    for term, stems in {(term, tuple(sorted(stems))) for term, stems in names}:
        for at, stem in enumerate(stems):
            frames[stems[:at] + stems[at + 1 :]].append((stem, term))
            users[stem].add(term)
    shared = [fillers for fillers in frames.values() if len(fillers) > 1]

    agreeing: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for fillers in shared:
        by_term: defaultdict[int, list[str]] = defaultdict(list)
        for stem, term in fillers:
            by_term[term].append(stem)
        for term, own in by_term.items():
            for pair in ((a, b) for a in own[:20] for b in own[:20] if a != b):
                agreeing[pair].add(term)
    likely: defaultdict[str, set[str]] = defaultdict(set)
    for (a, b), terms in agreeing.items():
        if len(terms) >= max(_FEWEST_TERMS, _LEAST_SHARE * min(len(users[a]), len(users[b]))):
            likely[a].add(b)

    balance: Counter[tuple[str, str]] = Counter()
    for fillers in shared:
        owners: defaultdict[str, set[int]] = defaultdict(set)
        for stem, term in fillers:
            if stem in likely:
                owners[stem].add(term)
        for a, terms in owners.items():
            for b in likely[a] & owners.keys():
                balance[a, b] += -2 if terms.isdisjoint(owners[b]) else 1
    found = {a: {b for b in others if balance[a, b] > 0 and _is_word(b)} for a, others in likely.items()}
    for words in _EQUIVALENTS:
        group = {word.stem for word in speller.words(words)}
        found |= {a: found.get(a, set()) | group - {a} for a in group}
    for words in _VAGUER:
        first, *rest = (word.stem for word in speller.words(words))
        found[first] = found.get(first, set()).union(rest)
    return {a: sorted(others) for a, others in found.items() if others and _is_word(a)}


def idle_heads(names: Sequence[tuple[int, Stems]]) -> set[str]:
    """The last words that names often go without, such as `pathway` in `Wnt signaling pathway`."""
    owners = {stems: term for term, stems in names}
    same: Counter[str] = Counter()
    other: Counter[str] = Counter()
    for stems, term in owners.items():
        if len(stems) > 2 and (owner := owners.get(stems[:-1])) is not None:
            (same if owner == term else other)[stems[-1]] += 1
    return {
        head for head, count in same.items() if count >= max(_FEWEST_IDLE, 2 * other[head]) and _is_word(head)
    }


def _is_word(stem: str) -> bool:
    return len(stem) > 2 and stem.isalpha() and stem not in FUNCTION_WORDS

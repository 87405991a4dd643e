"""A reading is a term that a phrase may stand for. Its traits say how far to trust it."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple, Self

THRESHOLD = 0.5


class Trait(StrEnum):
    """What sets a match apart from the term's label, written as the ontology writes it."""

    SYNONYM = "synonym"
    FORMER = "former"
    NARROW = "narrow"
    BROAD = "broad"
    RELATED = "related"
    INFLECTED = "inflected"  # nuclei
    DERIVED = "derived"  # renal cyst, for kidney cyst
    STEMMED = "stemmed"  # bridging, for bridged
    REORDERED = "reordered"  # anomalies of the ear
    TURNED = "turned"  # hypoplastic nails, for nail hypoplasia
    RELINKED = "relinked"  # pain in the ear, for pain of ear
    REPLACED = "replaced"  # ear malformation, for ear anomaly
    SHORTENED = "shortened"  # Wnt signaling, for Wnt signaling pathway
    CLIPPED = "clipped"  # expression, for gene expression
    ACRONYM = "acronym"
    RECASED = "recased"  # Snps
    SHORT = "short"  # 3, S1
    LOOSE = "loose"  # A word that the ontology mostly uses for other things.
    EVERYDAY = "everyday"
    UNSUPPORTED = "unsupported"  # The text lacks what would bear it out.
    COORDINATED = "coordinated"
    INTERRUPTED = "interrupted"  # hypoplasia of the left kidney
    ABBREVIATED = "abbreviated"
    TAUGHT = "taught"  # By annotated documents.
    LABELLED = "labelled"  # By labelled senses.
    CURATED = "curated"


_VARIANTS = {
    *(Trait.DERIVED, Trait.STEMMED, Trait.REORDERED, Trait.TURNED, Trait.RELINKED),
    *(Trait.REPLACED, Trait.SHORTENED, Trait.CLIPPED, Trait.INTERRUPTED),
}
# A reading scores the product of its traits' factors, set from how often each trait was right in CRAFT, GSC+ and
# ID-68, so that one doubt passes the threshold and few pairs do.
_FACTORS = dict.fromkeys(Trait, 1.0) | {
    Trait.SYNONYM: 0.97,
    Trait.FORMER: 0.8,
    Trait.NARROW: 0.7,
    Trait.BROAD: 0.7,
    Trait.RELATED: 0.7,
    Trait.INFLECTED: 0.99,
    Trait.DERIVED: 0.85,
    Trait.STEMMED: 0.45,
    Trait.REORDERED: 0.7,
    Trait.TURNED: 0.45,
    Trait.RELINKED: 0.9,
    Trait.REPLACED: 0.45,
    Trait.SHORTENED: 0.7,
    Trait.CLIPPED: 0.65,
    Trait.RECASED: 0.6,
    Trait.SHORT: 0.3,
    Trait.LOOSE: 0.6,
    Trait.EVERYDAY: 0.3,
    Trait.UNSUPPORTED: 0.4,
    Trait.COORDINATED: 0.75,
    Trait.INTERRUPTED: 0.3,
    Trait.ABBREVIATED: 0.95,
    Trait.TAUGHT: 0.45,
    Trait.LABELLED: 0.7,
}
# A finding is described in any words that fit, but a developing limb is not limb development.
_FACTORS_OF_FINDINGS = _FACTORS | {
    Trait.NARROW: 0.8,
    Trait.BROAD: 0.75,
    Trait.RELATED: 0.8,
    Trait.DERIVED: 0.95,
    Trait.STEMMED: 0.75,
    Trait.REORDERED: 0.95,
    Trait.TURNED: 0.9,
    Trait.REPLACED: 0.8,
    Trait.SHORTENED: 0.85,
    Trait.CLIPPED: 0.4,
    Trait.COORDINATED: 0.9,
    Trait.INTERRUPTED: 0.9,
}


class Reading(NamedTuple):
    """`term` is a number. A clipped reading needs the token with the code `cue` in the text.

    The mention leaves out `trim` characters at its two ends, where it was taught as only part of a word.
    """

    term: int
    is_finding: bool
    score: float = 1.0
    traits: tuple[Trait, ...] = ()
    cue: int = 0
    trim: tuple[int, int] = (0, 0)

    @property
    def is_name(self) -> bool:
        """Whether the phrase is a name as the ontology or a curator has it, and not a variant of one."""
        return _VARIANTS.isdisjoint(self.traits)

    def plus(self, *traits: Trait) -> Self:
        score, factors = self.score, _FACTORS_OF_FINDINGS if self.is_finding else _FACTORS
        for trait in traits:
            score *= factors[trait]
        return type(self)(self.term, self.is_finding, score, self.traits + traits, self.cue, self.trim)


Readings = tuple[Reading, ...]
Candidates = dict[tuple[int, int], Readings]


def ranked(readings: Iterable[Reading]) -> Readings:
    return tuple(sorted(readings, key=lambda reading: (-reading.score, reading.term)))

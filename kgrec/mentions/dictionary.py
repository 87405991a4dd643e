"""Every name of the loaded ontologies under its code, in the form that is cached."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kgrec.mentions.alternates import IMPLIED, Stems, alternates, idle_heads
from kgrec.mentions.codes import MAYBE_LINKS, Memo, Speller, stems
from kgrec.mentions.forms import Word, stem_code
from kgrec.model.terms import IS_A
from kgrec.terms.index import TermIndex
from kgrec.terms.prefixes import namespace
from kgrec.terms.source import NameKind

VERSION = 8
_LONGEST_VARIED = 5  # Words in a name that is also entered with one of them replaced.
_MOST_NAMES = 30
_FINDINGS = """
    abnormality abnormalities disease diseases disorder disorders finding findings phenotype phenotypes symptom symptoms
    syndrome syndromes"""
# Tuned on CRAFT.
_FEWEST_USERS = 4
_CLIPPING_SHARE = 0.6


@dataclass(frozen=True)
class Dictionary:
    """`codes` is sorted, and `ranks` has each code's name by its rank in the term index's names.

    A short exact name is also entered with a word replaced by an alternate, without an idle head or an implied
    word, by its head alone, and with the name inside it replaced by a synonym. `varied` marks these entries, which
    come last under each code. `words` has the parts of each word in the names, and `after_in` those that follow an
    opening `in`. `findings` marks the terms that writers describe rather than name: diseases, phenotypes and so on.
    """

    codes: np.ndarray
    ranks: np.ndarray
    varied: np.ndarray
    stems: frozenset[str]
    words: dict[str, tuple[Word, ...]]
    findings: np.ndarray
    after_in: frozenset[str]

    @classmethod
    def of(cls, terms: TermIndex) -> Self:
        index = terms.names
        speller = Speller(index, {})
        words = {word: speller.forms[word] for word in index.words}
        word_stems = {word: stems(parts) for word, parts in words.items()}
        names: list[Stems] = [()] * len(index.keys)
        for key, rank in zip(index.keys, index.key_ranks.tolist(), strict=True):
            if MAYBE_LINKS.isdisjoint(split := key.split()):
                names[rank] = tuple([stem for word in split for stem in word_stems[word]])
            else:
                names[rank] = tuple(stems(speller.words(terms.name_texts[index.places[rank]])))
        owners, exact = index.owners.tolist(), (index.kinds <= NameKind.EXACT).tolist()
        short = [rank for rank, name in enumerate(names) if exact[rank] and len(name) <= _LONGEST_VARIED]
        varied = [(owners[rank], names[rank]) for rank in short]
        others, idle = alternates(varied, speller), idle_heads(varied)

        code = Memo(stem_code)
        steps = {stem: [code[other] - code[stem] for other in others[stem]] for stem in others}

        def forms(name: Stems) -> list[int]:
            own = sum(map(code.__getitem__, name))
            return [own, *(own + step for stem in name for step in steps.get(stem, ()))]

        entries = [(sum(map(code.__getitem__, name)), rank) for rank, name in enumerate(names) if name]
        unvaried, findings = len(entries), _findings(terms)
        implied = frozenset(stems(speller.words(" ".join(IMPLIED))))
        for rank in short:
            if len(name := names[rank]) > 1:
                entries += [(each, rank) for each in forms(name)[1:]]
            for at, stem in enumerate(name if len(name) > 2 else ()):
                if (stem in idle and at == len(name) - 1) or (stem in implied and findings[owners[rank]]):
                    entries += [(each, rank) for each in forms(name[:at] + name[at + 1 :])]
        entries += [(code[names[rank][1]], rank) for rank in _clipped(terms, names, short)]
        entries += _qualified(
            [(rank, owners[rank], names[rank]) for rank in short if findings[owners[rank]]], code
        )
        codes, ranks = np.array(entries, np.int64).reshape(-1, 2).T
        order = codes.argsort(kind="stable")
        ranks, after_in = ranks[order].astype(np.int32), words_after_in(index.keys)
        return cls(codes[order], ranks, order >= unvaried, frozenset(code), words, findings, after_in)


def words_after_in(keys: Iterable[str]) -> frozenset[str]:
    """
    >>> words_after_in(["in situ hybridization", "pain in limb"])
    frozenset({'situ'})
    """
    return frozenset(key.split()[1] for key in keys if key.startswith("in "))


def _clipped(terms: TermIndex, names: Sequence[Stems], ranks: Sequence[int]) -> Iterator[int]:
    """The names of two words whose ontology seldom uses the second without the first: (gene) expression."""
    owners, spaces = terms.names.owners.tolist(), list(map(namespace, terms.iris))
    users: defaultdict[str, defaultdict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for owner, name in zip(owners, names, strict=True):
        own = users[spaces[owner]]
        for stem in name:
            own[stem].add(owner)
    for rank in ranks:
        if len(names[rank]) == 2:
            first, head = (users[spaces[owners[rank]]][stem] for stem in names[rank])
            least = _CLIPPING_SHARE * len(head)
            if len(head) >= _FEWEST_USERS and len(first) >= least and len(first & head) >= least:
                yield rank


def _qualified(names: Sequence[tuple[int, int, Stems]], code: Memo[int]) -> Iterator[tuple[int, int]]:
    """A name that is a word and another term's name, with that term's other names: severe (developmental delay)."""
    owners = {name: owner for _, owner, name in names}
    codes: defaultdict[int, set[int]] = defaultdict(set)
    for _, owner, name in names:
        codes[owner].add(sum(map(code.__getitem__, name)))
    for rank, owner, name in names:
        if (
            len(name) > 1
            and (inner := owners.get(name[1:], owner)) != owner
            and len(codes[inner]) <= _MOST_NAMES
        ):
            yield from ((code[name[0]] + each, rank) for each in codes[inner])


def _findings(terms: TermIndex) -> np.ndarray:
    """The terms whose label, or an ancestor's, ends in a word such as `disease`."""
    index, heads = terms.names, frozenset(_FINDINGS.split())
    ranks = index.key_ranks[[key.rpartition(" ")[2] in heads for key in index.keys]]
    roots = np.unique(index.owners[ranks[index.kinds[ranks] == NameKind.LABEL]]).tolist()
    findings = np.zeros(len(terms.iris), np.bool_)
    findings[roots + terms.hierarchy.descendants(roots, IS_A)] = True
    return findings

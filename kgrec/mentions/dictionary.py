"""Every name of the loaded ontologies under its code, in the form that is cached."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kgrec.mentions.alternates import alternates, idle_heads
from kgrec.mentions.codes import LINKS, Memo, Speller, stem_code, stems
from kgrec.terms.index import TermIndex
from kgrec.terms.source import NameKind

VERSION = 1
_LONGEST_VARIED = 5  # Words in a name that is also entered with one of them replaced.


@dataclass(frozen=True)
class Dictionary:
    """`codes` is sorted, and `ranks` has each code's name by its rank in the term index's names.

    A short exact name is also entered with a word replaced by an alternate, and without an idle head.
    """

    codes: np.ndarray
    ranks: np.ndarray
    stems: frozenset[str]

    @classmethod
    def of(cls, terms: TermIndex) -> Self:
        index = terms.names
        speller = Speller(index)
        word_stems: Memo[str, list[str]] = Memo(lambda word: stems(speller.forms[word]))
        names: list[tuple[str, ...]] = [()] * len(index.keys)
        for key, rank in zip(index.keys, index.key_ranks.tolist(), strict=True):
            if key in LINKS:
                names[rank] = tuple(stems(speller.words(terms.name_texts[index.places[rank]])))
            else:
                names[rank] = tuple([stem for word in key.split() for stem in word_stems[word]])
        owners, exact = index.owners.tolist(), (index.kinds <= NameKind.EXACT).tolist()
        varied = [
            (owner, name)
            for owner, name, is_exact in zip(owners, names, exact, strict=True)
            if is_exact and len(name) <= _LONGEST_VARIED
        ]
        others, idle = alternates(varied, speller), idle_heads(varied)

        code = Memo(stem_code)
        steps = {stem: [code[other] - code[stem] for other in others[stem]] for stem in others}
        codes, ranks = [], []
        for rank, name in enumerate(names):
            if name:
                own = sum(map(code.__getitem__, name))
                entries = [own]
                if exact[rank] and 1 < len(name) <= _LONGEST_VARIED:
                    entries += [own + step for stem in name for step in steps.get(stem, ())]
                    if len(name) > 2 and name[-1] in idle:
                        short = own - code[name[-1]]
                        entries += [
                            short,
                            *(short + step for stem in name[:-1] for step in steps.get(stem, ())),
                        ]
                codes += entries
                ranks += [rank] * len(entries)
        order = np.argsort(np.array(codes, np.int64), kind="stable")
        return cls(np.array(codes, np.int64)[order], np.array(ranks, np.int32)[order], frozenset(code))

    def named(self, code: int) -> list[int]:
        """The ranks of the names that a phrase with this code may be."""
        first, last = self.codes.searchsorted((code, code + 1)).tolist()
        ranks: list[int] = self.ranks[first:last].tolist()
        return ranks

"""What an ontology's use of a single word says about the terms that it names."""

from functools import lru_cache

import numpy as np

from kgrec.model.terms import IS_A_OR_PART_OF
from kgrec.terms.index import TermIndex
from kgrec.terms.prefixes import namespace

# Tuned on the development documents of CRAFT.
_MANY_TERMS = 4
_OWNING_SHARE = 0.3
_CLIPPING_SHARE = 0.6


class Usage:
    def __init__(self, terms: TermIndex) -> None:
        self._terms = terms
        self.is_everyday = lru_cache(20_000)(self._is_everyday)
        self.stands_for = lru_cache(20_000)(self._stands_for)

    def _is_everyday(self, word: str, term: int) -> bool:
        """Whether the word is in many terms' names, of which few lie below this one.

        `Bone` then passes as a name of the bone element, but `loss` not as one of copy number loss.
        """
        users = np.unique(self._terms.names.owners[self._terms.names._postings(word)])
        if len(users) < _MANY_TERMS:
            return False
        below = [term, *self._terms.hierarchy.descendants([term], IS_A_OR_PART_OF)]
        return bool(np.isin(users, below).mean() < _OWNING_SHARE)

    def _stands_for(self, word: str, other: str, term: int) -> bool:
        """Whether the term's ontology often uses the word, and mostly along with the other: (gene) expression."""
        names = self._terms.names
        space = namespace(self._terms.iris[term])
        users, both = (
            {owner for owner in names.owners[ranks].tolist() if self._terms.iris[owner].startswith(space)}
            for ranks in (
                names._postings(word),
                np.intersect1d(names._postings(word), names._postings(other)),
            )
        )
        return len(users) >= _MANY_TERMS and len(both) >= _CLIPPING_SHARE * len(users)

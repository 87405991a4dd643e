"""The model-free views of a set of terms, built once and shared."""

from functools import cached_property, lru_cache

from kgrec.annotate.dictionary import Dictionary
from kgrec.annotate.linker import Linker
from kgrec.annotate.shared import Shared
from kgrec.annotate.spellings import Spellings
from kgrec.annotate.vocabulary import Vocabulary
from kgrec.model.limits import MAX_SHORT_TEXT
from kgrec.model.records import Binding, Field
from kgrec.model.terms import Scope
from kgrec.records.bindings import allowed
from kgrec.records.links import NAME_MATCHER, Link
from kgrec.store.cache import Cache
from kgrec.terms.index import TermIndex

_KEPT = 128


class Lexicon:
    """With a `cache`, a process that only links values need not read every name."""

    def __init__(self, terms: TermIndex, within: Scope | Binding, cache: Cache | None = None) -> None:
        if isinstance(within, Scope):
            self.vocabulary = Vocabulary(terms, terms.mask(within))
        else:
            named = [(value, term) for value, term in within.options if term]
            self.vocabulary = Vocabulary(terms, allowed(terms, within).mask & terms.offered, named)

        def spell() -> Spellings:
            return Spellings.of(self.dictionary)

        spellings = cache.get(f"spellings/{within}", terms.stamp, Spellings, spell) if cache else spell()
        self.linker = Linker(self.vocabulary, spellings)
        self.link = lru_cache(2_000)(self.linker.link)  # Forms ask about the same values again and again.

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.vocabulary)


class Lexicons:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        # A new release is linked to before it is published, so two states of the terms can be in use.
        self._states: Shared[Shared[Lexicon]] = Shared(2)

    def get(self, terms: TermIndex, within: Scope | Binding) -> Lexicon:
        cache = self._cache if isinstance(within, Binding) else None  # Any reader can make up scopes.
        lexicons = self._states.get(terms.stamp, lambda: Shared(_KEPT))
        return lexicons.get(within, lambda: Lexicon(terms, within, cache))

    def link(self, terms: TermIndex, template: str, field: Field, text: str) -> Link | None:
        """The matcher for the values of bound fields."""
        match = self.get(terms, field.binding).link(text) if len(text) <= MAX_SHORT_TEXT else None
        return Link(match.term.iri, NAME_MATCHER) if match and not match.needs_review else None

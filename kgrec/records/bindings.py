"""What a field's binding allows, given the ontologies that are loaded."""

from collections import Counter, defaultdict
from weakref import WeakKeyDictionary

import numpy as np

from kgrec.model.records import Binding, Option
from kgrec.model.terms import Scope
from kgrec.records.table import Value
from kgrec.terms.index import TermIndex
from kgrec.text.normalise import key

_SHORT_LIST = 6
_known: WeakKeyDictionary[TermIndex, dict[Binding, "Allowed"]] = WeakKeyDictionary()


def option_key(text: str) -> str:
    """Even a text without words, such as `?`, can be an option."""
    return key(text) or text.strip()


def _option_pools(binding: Binding) -> dict[str, str]:
    """What each option counts as. Where only spelling tells options apart, it is that spelling in quotes.

    >>> _option_pools(Binding(options=(Option("mm"), Option("mM"), Option("Kg"))))
    {'mm': '"mm"', 'mM': '"mM"', 'Kg': 'kg'}
    """
    keys = {text: option_key(text) for text, _ in binding.options}
    meanings = defaultdict(set)
    for text, term in binding.options:
        meanings[keys[text]].add(term or text)
    return {text: f'"{text}"' if len(meanings[name]) > 1 else name for text, name in keys.items()}


def pool_key(pool: str) -> str:
    """The normalised words of a text that counts as this."""
    return key(pool) if pool.startswith('"') else pool


def offers_terms(binding: Binding) -> bool:
    return bool(binding.ontologies or binding.under or any(option.term for option in binding.options))


class Allowed:
    """`mask` marks the allowed terms by number. `missing` lists what the binding names and isn't loaded."""

    def __init__(self, terms: TermIndex, binding: Binding) -> None:
        ontologies = tuple(n for n in binding.ontologies if terms.ontology_name(n) in terms.ontologies)
        under = tuple(id for id in binding.under if terms.number(id) is not None)
        self.missing = [
            name for name in (*binding.ontologies, *binding.under) if name not in (*ontologies, *under)
        ]
        self._as_spelt = {text: Option(text, term and terms.current(term)) for text, term in binding.options}
        self.pools = _option_pools(binding)
        self.options = {self.pools[text]: option for text, option in self._as_spelt.items()}
        is_short = len(self.options) <= _SHORT_LIST
        initials = Counter(pool_key(name)[:1] for name in self.options if is_short)
        self._by_initial = {
            name[0]: option
            for name, option in self.options.items()
            if name[:1].isalpha() and initials[name[0]] == 1
        }
        self.option_terms = {terms.current(term) for _, term in binding.options if term}
        self.is_closed = bool(binding.options) and not (binding.ontologies or binding.under)
        self.mask = np.zeros(len(terms.iris), np.bool_)
        if ontologies:
            self.mask |= terms.mask(Scope(ontologies=ontologies))
        if under:
            self.mask |= terms.mask(Scope(under=under))
        self.mask[[number for number in map(terms.number, self.option_terms) if number is not None]] = True

    def option(self, text: str) -> Option | None:
        """The option that a text spells or, in a short list, alone starts with: `F` for `female`."""
        if option := self._as_spelt.get(text.strip()):
            return option
        name = option_key(text)
        return self.options.get(name) or (self._by_initial.get(name) if self.is_closed else None)


def allowed(terms: TermIndex, binding: Binding) -> Allowed:
    known = _known.setdefault(terms, {})
    if (found := known.get(binding)) is None:
        found = known[binding] = Allowed(terms, binding)
    return found


def is_unlisted(terms: TermIndex, binding: Binding, value: Value) -> bool:
    """Whether the binding is only a list, and the value is filled in but not on it."""
    within = allowed(terms, binding)
    return (
        within.is_closed and bool(value.pool or value.given) and not (value.term or within.option(value.text))
    )


def permits(terms: TermIndex, binding: Binding, iri: str) -> bool:
    """Whether a field may hold a term. One that isn't loaded may belong to a part of the binding that isn't."""
    if not binding:
        return True
    within = allowed(terms, binding)
    number = terms.number(iri)
    if number is not None and terms.offered[number]:
        return bool(within.mask[number])
    return iri in within.option_terms or bool(within.missing)

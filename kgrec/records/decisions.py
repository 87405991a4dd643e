"""All decisions in memory, by their text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from kgrec.model.curation import Decision, Ruling, Verdict
from kgrec.records.bindings import option_key
from kgrec.terms.index import TermIndex

_UNDECIDED = Ruling()


@dataclass(frozen=True, eq=False)
class Decisions:
    """One unchanging state of the decisions, which `stamp` names, even across restarts.

    `by_text` has each normalised text's decisions, the earliest first.
    """

    stamp: str = ""
    by_text: dict[str, tuple[Decision, ...]] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Decision]:
        return (decision for decisions in self.by_text.values() for decision in decisions)

    def on(self, text: str) -> tuple[Decision, ...]:
        return self.by_text.get(option_key(text), ()) if self.by_text else ()

    def ruling(
        self,
        terms: TermIndex,
        text: str,
        template: str | None = None,
        field: str | None = None,
        within: Callable[[str], bool] | None = None,
    ) -> Ruling:
        """What holds for a text. A field's own decisions win over general ones, and later over earlier.

        An accepted term counts if `within` allows its IRI, or by default if it is loaded and in use.
        """
        decisions = self.on(text)
        if not decisions:
            return _UNDECIDED
        general = [each for each in decisions if not each.field]
        own = [each for each in decisions if each.field and (each.template, each.field) == (template, field)]
        accepted: dict[str, Decision] = {}
        rejected: set[str] = set()
        no_term = of_field = False
        for decision in general + own:
            if decision.term is None:
                accepted, no_term, of_field = {}, True, bool(decision.field)
                continue
            term = terms.current(decision.term)
            accepted.pop(term, None)
            if decision.verdict is Verdict.REJECT:
                rejected.add(term)
            elif within(term) if within else _is_offered(terms, term):
                rejected.discard(term)
                if of_field := bool(decision.field):  # A value has one term.
                    accepted.clear()
                accepted[term], no_term = replace(decision, term=term), False
        return Ruling(tuple(reversed(accepted.values())), frozenset(rejected), no_term, of_field)

    def after(self, stamp: str, removed: Iterable[Decision], added: Iterable[Decision]) -> "Decisions":
        by_text = self.by_text.copy()
        for decision in removed:
            text = option_key(decision.text)
            by_text[text] = tuple(other for other in by_text[text] if other.id != decision.id)
            if not by_text[text]:
                del by_text[text]
        for decision in sorted(added, key=lambda each: (each.revision, each.id)):
            text = option_key(decision.text)
            by_text[text] = (*by_text.get(text, ()), decision)
        return Decisions(stamp, by_text)


def _is_offered(terms: TermIndex, iri: str) -> bool:
    number = terms.number(iri)
    return number is not None and bool(terms.offered[number])

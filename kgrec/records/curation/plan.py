"""Checking decisions, and working out which stored ones give way to them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from kgrec.model import ntriples as nt
from kgrec.model.curation import Decision, Predicate, Verdict
from kgrec.model.errors import InvalidFile, InvalidInput, KgrecError
from kgrec.model.identifiers import check_name, digest
from kgrec.model.limits import MAX_SHORT_TEXT, MAX_VALUE, at_most
from kgrec.model.records import Field
from kgrec.records.bindings import option_key
from kgrec.records.decisions import Decisions
from kgrec.records.links import may_link
from kgrec.terms.index import TermIndex
from kgrec.terms.prefixes import namespace

MAX_TERMS = 1_000  # Decided for one text in one file.


@dataclass
class Plan:
    """`overruled` has the lines of a file that yield to what a curator decided by hand."""

    added: list[Decision] = field(default_factory=list)
    removed: list[Decision] = field(default_factory=list)
    unchanged: int = 0
    overruled: list[int] = field(default_factory=list)


def checked(decision: Decision, terms: TermIndex) -> Decision:
    """The decision as it is stored: with its ID, and the IRI that its term now has."""
    text, template, field = decision.text, decision.template, decision.field
    at_most(MAX_VALUE, len(text), "characters in a text")
    at_most(MAX_SHORT_TEXT, len(decision.curator or ""), "characters in a curator's name")
    at_most(MAX_SHORT_TEXT, len(field or ""), "characters in a field's name")
    nt.text(text + (field or "") + (decision.curator or ""))
    if not text.strip():
        raise InvalidInput("The text is empty.")
    if (template is None) != (field is None) or field == "":
        raise InvalidInput("Give a template and one of its fields, or neither.")
    if template is not None:
        check_name("a template", template)
    if decision.term is None and decision.verdict is Verdict.REJECT:
        raise InvalidInput("Say which term to reject. To say that no term applies, accept no term.")
    term = None if decision.term is None else terms.current(decision.term)
    predicate = decision.predicate if term else Predicate.EXACT
    return replace(
        decision, term=term, predicate=predicate, id=digest(option_key(text), term, template, field)
    )


def check_use(decision: Decision, terms: TermIndex, field: Field | None) -> None:
    """Refuses a decision that would have no effect, in its own field if it has one."""
    if decision.term is None or (field and may_link(terms, field, decision.term)):
        return
    number = terms.require(terms.cite(decision.term).id)
    term = terms.at(number)
    if decision.verdict is Verdict.ACCEPT and not terms.offered[number]:
        raise InvalidInput(f"{term.id} is {'obsolete' if term.obsolete else 'in no loaded ontology'}.")
    if decision.verdict is Verdict.ACCEPT and field:
        raise InvalidInput(f"The field {field.name!r} is bound, and not to {term.id} ({term.label}).")


def for_one(stored: Decisions, terms: TermIndex, new: Decision) -> Plan:
    """Saying it again changes nothing, unless another term was accepted meanwhile."""
    rivals = _rivals(stored, new)
    accepted = [old for old in rivals if old.verdict is Verdict.ACCEPT]
    standing = rivals if new.verdict is Verdict.REJECT else accepted[-1:]
    if any(_says(old) == _says(new) and (old.curator, old.source) == (new.curator, None) for old in standing):
        return Plan(unchanged=1)
    return Plan([new], [old for old in rivals if _excludes(terms, new, old)])


def for_file(stored: Decisions, terms: TermIndex, path: Path, lines: Iterable[tuple[int, Decision]]) -> Plan:
    """A file overrides other files, and what it said itself before, but no decision that was made singly."""
    groups: dict[tuple[str, str | None, str | None], dict[str, tuple[int, Decision]]] = {}
    for line, decision in lines:
        try:
            new = checked(decision, terms)
            _join(groups.setdefault((option_key(new.text), new.template, new.field), {}), line, new)
        except KgrecError as error:
            raise InvalidFile.at(path, line, str(error)) from None
    plan = Plan()
    for group in groups.values():
        said = list(group.values())
        if any(new.term and new.verdict is Verdict.ACCEPT for _, new in said):
            said = [(line, new) for line, new in said if new.term]
        _merge(plan, terms, _rivals(stored, said[0][1]), said)
    return plan


def _join(group: dict[str, tuple[int, Decision]], line: int, new: Decision) -> None:
    """A term may be no exact match and yet a broad one, and then it is accepted."""
    if new.field and new.term and new.verdict is Verdict.ACCEPT:
        for at, other in group.values():
            if other.verdict is Verdict.ACCEPT and other.term not in (None, new.term):
                raise InvalidInput(
                    f"a field's value has one term, and line {at} already gives this text one."
                )
    at, other = group.setdefault(new.id, (line, new))
    at_most(MAX_TERMS, len(group), "terms for one text")
    if other.verdict is not new.verdict:
        if other.predicate is new.predicate:
            raise InvalidInput(f"this contradicts line {at}: one accepts the term, and the other rejects it.")
        if new.verdict is Verdict.ACCEPT:
            group[new.id] = line, new


def _merge(plan: Plan, terms: TermIndex, rivals: list[Decision], said: list[tuple[int, Decision]]) -> None:
    kept, removed = set(), set()
    for line, new in said:
        excluded = [old for old in rivals if _excludes(terms, new, old)]
        if same := [
            old for old in excluded if _says(old)[1:] == _says(new)[1:] and _term(terms, old) == new.term
        ]:
            plan.unchanged += 1
            kept.update(same)
        elif any(old.source is None for old in excluded):
            plan.overruled.append(line)
        else:
            plan.added.append(new)
            removed.update(excluded)
        if new.term and new.verdict is Verdict.ACCEPT:  # An edited row takes the place of what it was.
            removed.update(
                old
                for old in rivals
                if (old.source, old.verdict) == (new.source, Verdict.ACCEPT)
                and namespace(old.term or "") == namespace(new.term)
            )
    plan.removed += removed - kept


def _rivals(stored: Decisions, new: Decision) -> list[Decision]:
    return [old for old in stored.on(new.text) if (old.template, old.field) == (new.template, new.field)]


def _excludes(terms: TermIndex, new: Decision, old: Decision) -> bool:
    """Whether two decisions on one text, for the same field or for none, can't both stand."""
    if _term(terms, old) == new.term:
        return True
    return old.verdict is new.verdict is Verdict.ACCEPT and (bool(new.field) or None in (old.term, new.term))


def _term(terms: TermIndex, decision: Decision) -> str | None:
    return decision.term and terms.current(decision.term)


def _says(decision: Decision) -> tuple[str | None, Verdict, Predicate]:
    return decision.term, decision.verdict, decision.predicate

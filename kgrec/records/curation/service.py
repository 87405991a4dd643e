"""Making and withdrawing decisions, and keeping stored links in step with them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import UTC, datetime
from os import PathLike, fsencode
from pathlib import Path
from threading import RLock

from kgrec.formats.records import ReadOptions
from kgrec.model import progress
from kgrec.model.curation import CurationChange, Decision, MappingLoad, Predicate, UnlinkedValue, Verdict
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.records import Field
from kgrec.model.terms import TermMatch
from kgrec.records.bindings import offers_terms, option_key
from kgrec.records.curation import plan as plans
from kgrec.records.curation import rdf, review
from kgrec.records.curation.relinking import relinking, writing
from kgrec.records.decisions import Decisions
from kgrec.records.links import Linker
from kgrec.records.staging import staging
from kgrec.records.tables import Tables
from kgrec.store.cache import Cache
from kgrec.store.journal import Change, Journal, Kind, new_token
from kgrec.store.protocol import Triples
from kgrec.store.sparql import delete_subjects, insert, query
from kgrec.terms.index import TermIndex


class Curation:
    """A writer holds `_deciding` from planning until its commit."""

    def __init__(
        self,
        journal: Journal,
        cache: Cache,
        tables: Tables,
        linker: Callable[[], Linker],
        scratch: Path | None = None,
    ) -> None:
        self.graph = f"{journal.iris.base}curation"
        self._journal = journal
        self._cache = cache
        self._tables = tables
        self._linker = linker
        self._scratch = scratch
        self._deciding = RLock()
        self._decisions: Decisions | None = None
        self._written = Decisions()
        journal.followers.append(self._follow)

    @property
    def decisions(self) -> Decisions:
        """All decisions as they are now."""
        if self._decisions is None:
            with self._journal.lock:
                self._decisions = self._decisions or self._read()
        return self._decisions

    def find(
        self,
        text: str | None = None,
        term: str | None = None,
        template: str | None = None,
        field: str | None = None,
    ) -> list[Decision]:
        """The decisions that meet every condition, the earliest first, with their terms as they now are."""
        terms = self._linker().terms
        wanted = term and terms.current(term)
        found = (
            replace(each, term=each.term and terms.current(each.term))
            for each in (self.decisions if text is None else self.decisions.on(text))
            if template in (None, each.template) and field in (None, each.field)
        )
        return sorted(
            (each for each in found if wanted in (None, each.term)), key=lambda d: (d.revision, d.id)
        )

    def curate(
        self,
        text: str,
        term: str | None,
        verdict: Verdict = Verdict.ACCEPT,
        template: str | None = None,
        field: str | None = None,
        curator: str | None = None,
        predicate: Predicate = Predicate.EXACT,
    ) -> CurationChange:
        """Say whether a text means a term, everywhere or in one field. Accepting None says that none applies."""
        self._journal.claim()
        asked = Decision(text, term, Verdict(verdict), template, field, Predicate(predicate), curator or None)
        plans.checked(asked, self._linker().terms)
        with self._writing(template and self._tables.get(template).template.name):
            terms = self._linker().terms
            decision = plans.checked(asked, terms)
            self._check_use(decision, terms)
            self._write(plans.for_one(self.decisions, terms, decision))
            stored = next(each for each in self.decisions.on(text) if each.id == decision.id)
            return CurationChange(self._journal.revision, stored)

    def withdraw(self, id: str) -> CurationChange:
        """Values with the decision's text are linked as if it had never been made."""
        self._journal.claim()
        template = self._get(id).template
        with self._writing(template):
            decision = self._get(id)
            self._write(plans.Plan(removed=[decision]))
            return CurationChange(self._journal.revision, decision)

    def load(
        self,
        file: str | PathLike[str],
        options: ReadOptions = ReadOptions(),
        template: str | None = None,
        field: str | None = None,
        curator: str | None = None,
    ) -> MappingLoad:
        """Load all of a file's decisions, or none. The last three arguments serve rows that don't give them."""
        from kgrec.formats.mappings import read_mappings
        from kgrec.records.curation.corrections import corrections

        path, terms = Path(file), self._linker().terms
        plans.checked(Decision("-", None, curator=curator), terms)
        if template and field:
            self._bound(template, field)
        read = read_mappings(path, options, lambda sheet: corrections(sheet, terms, self._tables, template))
        if (template is None) != (field is None) and not all(each.field for _, each in read.decisions):
            raise InvalidInput("Give a template and one of its fields, or neither.")
        source = fsencode(path.name).decode(errors="replace")
        lines = [
            (line, replace(each, source=source, curator=each.curator or curator))
            for line, each in read.decisions
        ]
        lines = [
            (n, d if d.template or d.field else replace(d, template=template, field=field)) for n, d in lines
        ]
        with self._journal.slow(), self._deciding, progress.task("Storing decisions"):
            terms = self._linker().terms
            plan = plans.for_file(self.decisions, terms, path, lines)
            if plan.added or plan.removed:
                coming, deletions, triples = self._coming(plan)
                with (
                    staging(self._journal.store, self._scratch, self.graph, deletions, triples) as staged,
                    self._writing(None),
                ):
                    self._commit(plan, coming, [], staged)
            warnings = read.warnings + self._doubts(path, plan, terms)
            return MappingLoad(
                self._journal.revision, len(plan.added), plan.unchanged, len(plan.removed), warnings
            )

    def unlinked(self, template: str, field: str | None = None) -> list[UnlinkedValue]:
        """Bound fields' values that have no term and that no curator has settled, the most used first."""
        table = self._tables.get(template)
        fields = table.template.fields if field is None else [self._bound(template, field)]
        return review.unlinked(table, [each for each in fields if offers_terms(each.binding)])

    def candidates(self, value: UnlinkedValue, limit: int = 3) -> list[TermMatch]:
        """Terms of the field's binding that the value may mean, without those rejected for it."""
        return review.candidates(self._linker(), self._bound(value.template, value.field), value, limit)

    def checkpoint(self) -> None:
        """Spares the next start from reading back what has been written."""
        if self._written.stamp and self._written is self._decisions:
            self._cache.save("curation", self._written.stamp, self._written)

    def _get(self, id: str) -> Decision:
        if (decision := next((each for each in self.decisions if each.id == id), None)) is None:
            raise NotFound(f"There is no decision {id[:200]!r}.")
        return decision

    def _bound(self, template: str, name: str) -> Field:
        field = self._tables.get(template).template.field(name)
        if not field.binding:
            raise InvalidInput(
                f"The field {name!r} is not bound, so its values have no links. Bind it first."
            )
        return field

    def _check_use(self, decision: Decision, terms: TermIndex) -> None:
        field = (
            self._bound(decision.template, decision.field) if decision.template and decision.field else None
        )
        plans.check_use(decision, terms, field)

    def _doubts(self, path: Path, plan: plans.Plan, terms: TermIndex) -> list[str]:
        faults = []
        for decision in plan.added:
            try:
                self._check_use(decision, terms)
            except (NotFound, InvalidInput) as error:
                faults.append(error)
        warnings = []
        if faults:
            warnings.append(
                f"{path}: Decisions kept, but without effect for now: {len(faults):,}. {faults[0]}"
            )
        if plan.overruled:
            warnings.append(
                f"{path}: Rows skipped because a curator has decided otherwise: {len(plan.overruled):,}. "
                f"The first is on line {min(plan.overruled)}. Withdraw that decision to load it."
            )
        return warnings

    def _writing(self, template: str | None) -> AbstractContextManager[None]:
        return writing(self._journal, self._tables, template, self._deciding)

    def _write(self, plan: plans.Plan) -> None:
        if plan.added or plan.removed:
            coming, deletions, triples = self._coming(plan)
            self._commit(plan, coming, [deletions, insert(self.graph, triples)])

    def _coming(self, plan: plans.Plan) -> tuple[Decisions, str, Iterator[str]]:
        """The decisions as they will be, the update that deletes the old, and the triples of the new."""
        now, revision = datetime.now(UTC).replace(microsecond=0), self._journal.revision + 1
        added = [replace(decision, time=now, revision=revision) for decision in plan.added]
        return (
            self.decisions.after(new_token(), plan.removed, added),
            delete_subjects(self.graph, (rdf.node(self.graph, decision) for decision in plan.removed)),
            (triple for each in added for triple in rdf.triples(self._journal.iris, self.graph, each)),
        )

    def _commit(
        self, plan: plans.Plan, coming: Decisions, updates: list[str], staged: Triples | None = None
    ) -> None:
        touched = [*plan.removed, *plan.added]
        named = {decision.template for decision in touched}
        also = relinking(
            self._journal.iris,
            (self._tables.get(name) for name in self._tables.names() if None in named or name in named),
            replace(self._linker(), decisions=coming),
            {option_key(decision.text) for decision in touched},
        )
        self._written = coming
        changes = [Change(self.graph, Kind.EDITION, coming.stamp), *also.changes]
        self._journal.commit([*updates, *also.operations], changes, staged)

    def _follow(self, change: Change) -> None:
        if change.graph == self.graph:
            self._decisions = self._read()

    def _read(self) -> Decisions:
        stamp = self._journal.editions.get(self.graph, "")
        if stamp == self._written.stamp:
            return self._written

        def build() -> Decisions:
            rows = self._journal.store.select(query("graph-triples", graph=self.graph))
            return Decisions().after(stamp, (), rdf.read_decisions(rows))

        return self._cache.get("curation", stamp, Decisions, build)

"""What holds for all the texts of one request."""

from dataclasses import dataclass

from kgrec.annotate.lexicon import Lexicon
from kgrec.annotate.result import Result
from kgrec.model.annotations import Basis, Cutoffs, Match
from kgrec.model.curation import Predicate, Ruling
from kgrec.records.decisions import Decisions


@dataclass(frozen=True)
class Request:
    """With `template` and `field`, the decisions made for that field count too."""

    lexicon: Lexicon
    decisions: Decisions
    cutoffs: Cutoffs
    template: str | None
    field: str | None

    def ruling(self, text: str) -> Ruling:
        vocabulary = self.lexicon.vocabulary
        return self.decisions.ruling(
            vocabulary.index, text, self.template, self.field, lambda iri: vocabulary.find(iri) is not None
        )

    def rejected(self, text: str) -> list[int]:
        return [
            term for term in map(self.lexicon.vocabulary.find, self.ruling(text).rejected) if term is not None
        ]

    def link(self, text: str) -> Match | None:
        """The term that the text simply names, unless a curator has rejected it."""
        match = self.lexicon.linker.link(text)
        return match if match and match.term.iri not in self.ruling(text).rejected else None

    def curated(self, text: str, ruling: Ruling) -> Result:
        """A curator's answer. Several terms for one text can't each be the whole of it."""
        matches = []
        for decision in reversed(ruling.accepted):
            term = self.lexicon.vocabulary.index.cite(decision.term or "")
            shared = len(ruling.accepted) > 1 and decision.predicate is Predicate.EXACT
            relation = Predicate.BROAD if shared else decision.predicate
            found = term, 1.0, term.label or term.id
            matches.append(
                Match(*found, evidence=text, basis=Basis.CURATED, relation=relation, needs_review=False)
            )
        return Result(matches, [])

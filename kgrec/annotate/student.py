"""Curated decisions as examples for AUTO."""

from collections.abc import Callable

from kgrec.annotate.auto import Auto
from kgrec.annotate.precedents import Example
from kgrec.annotate.query import Query, queries
from kgrec.annotate.reading import passages
from kgrec.annotate.space import Embed, Space
from kgrec.model.curation import Ruling
from kgrec.records.decisions import Decisions


class Student:
    """Reads each curated text once, so that one more decision costs little. `embed` should remember."""

    def __init__(self, space: Space, embed: Embed) -> None:
        self.space = space
        self._embed = embed
        self._read: dict[str, list[Query]] = {}

    def taught(self, decisions: Decisions, ruling: Callable[[str], Ruling], embed: Embed) -> Auto:
        """AUTO as it stands after these decisions. Those about other vocabularies teach it nothing."""
        find = self.space.vocabulary.find
        accepted, rejected = {}, {}
        for _, (first, *_) in sorted(decisions.by_text.items()):
            ruled = ruling(first.text)
            if ruled.settled:
                accepted[first.text] = [
                    term for d in ruled.accepted if (term := find(d.term or "")) is not None
                ]
            if refused := [term for term in map(find, sorted(ruled.rejected)) if term is not None]:
                rejected[first.text] = refused
        read = self._reading([*(accepted | rejected)])
        taught = (
            [Example(q, terms) for text, terms in own.items() for q in read[text]]
            for own in (accepted, rejected)
        )
        return Auto(self.space, embed, *taught)

    def _reading(self, texts: list[str]) -> dict[str, list[Query]]:
        known = self._read
        new = {text: passages(text, self.space.dictionary) for text in texts if text not in known}
        found = queries([passage for own in new.values() for passage in own], self.space, self._embed)
        known = known | {text: [next(found) for _ in own] for text, own in new.items()}
        self._read = {text: known[text] for text in texts}
        return known

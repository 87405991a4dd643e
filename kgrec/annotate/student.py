"""Curated decisions as lessons for AUTO."""

from collections.abc import Callable, Iterator

from kgrec.annotate.auto import Auto, weigh
from kgrec.annotate.evidence import gather
from kgrec.annotate.lessons import Lesson, Rejection, Weighed
from kgrec.annotate.query import queries
from kgrec.annotate.reading import passages
from kgrec.annotate.space import Embed, Space
from kgrec.model import progress
from kgrec.model.curation import Ruling
from kgrec.records.decisions import Decisions

MOST_LESSONS = 2_000  # Texts. Reading each takes milliseconds, after every start.
_WORTH_SHOWING = 50


class Student:
    """Reads each curated text once, so that one more decision costs little. `embed` should remember."""

    def __init__(self, space: Space, embed: Embed) -> None:
        self.space = space
        self._embed = embed
        self._read: dict[str, list[Weighed]] = {}

    def taught(self, decisions: Decisions, ruling: Callable[[str], Ruling], embed: Embed) -> Auto:
        """AUTO as it stands after the latest of these decisions. Those about other vocabularies teach it nothing."""
        find = self.space.vocabulary.find
        accepted, rejected = {}, {}
        for *_, last in sorted(decisions.by_text.values(), key=lambda own: (-own[-1].revision, own[-1].id)):
            ruled = ruling(last.text)
            if ruled.settled:
                accepted[last.text] = [
                    term for d in ruled.accepted if (term := find(d.term or "")) is not None
                ]
            if refused := [term for term in map(find, sorted(ruled.rejected)) if term is not None]:
                rejected[last.text] = refused
            if len(accepted) + len(rejected) >= MOST_LESSONS:
                break
        read = self._reading([*(accepted | rejected)])
        # Where a text has several passages, nothing says which of them earned a term.
        lessons = [Lesson(read[text][0], terms) for text, terms in accepted.items() if len(read[text]) == 1]
        rejections = [Rejection(each.query, terms) for text, terms in rejected.items() for each in read[text]]
        return Auto(self.space, embed, lessons, rejections)

    def _reading(self, texts: list[str]) -> dict[str, list[Weighed]]:
        known, space = self._read, self.space
        new = {text: passages(text, space) for text in texts if text not in known}
        asked = list(queries([passage for own in new.values() for passage in own], space, self._embed))
        found: Iterator[Weighed] = (
            weigh(each, space)[1] for each in gather(asked, space, self._embed, [()] * len(asked))
        )
        if len(asked) > _WORTH_SHOWING:
            found = progress.track(found, "Learning from curated texts", len(asked), step=_WORTH_SHOWING)
        weighed = iter(list(found))
        known = known | {text: [next(weighed) for _ in own] for text, own in new.items()}
        self._read = {text: known[text] for text in texts}
        return known

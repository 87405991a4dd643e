"""All loaded ontologies as one numbered set of terms, in the form that is cached."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec
import numpy as np

from kgrec.model.errors import InvalidInput
from kgrec.model.terms import Relation
from kgrec.terms.hierarchy import Hierarchy
from kgrec.terms.prefixes import Prefixes
from kgrec.terms.search import NameIndex
from kgrec.terms.source import Entry, Name, NameKind, Source
from kgrec.text.normalise import key


@dataclass(frozen=True)
class Holdings:
    """An ontology's own terms, and how many terms its file describes in all."""

    version: str | None
    own: np.ndarray
    described: int


@dataclass(frozen=True)
class Merged:
    """Terms are numbered in the order of their IRIs. Entries stay encoded until someone asks for one."""

    ontologies: dict[str, Holdings]
    prefixes: dict[str, str]
    iris: list[str]
    entries: list[bytes]
    describers: np.ndarray  # The place in `ontologies` of the one whose entry won, or -1.
    offered: np.ndarray  # Named, and not obsolete.
    successors: dict[str, int]  # The one term that a merged or obsolete ID has become.
    hierarchy: Hierarchy
    names: NameIndex
    texts: list[str]


def merge(sources: dict[str, Source]) -> Merged:
    """An owner's entry wins over an importer's copy, and among equals the ontology first by name."""
    sources = dict(sorted(sources.items()))
    winners: dict[str, tuple[Entry, int]] = {}
    for part in ("own", "imported"):
        for place, source in enumerate(sources.values()):
            for entry in getattr(source, part):
                if entry.iri not in winners or (entry.names and not winners[entry.iri][0].names):
                    winners[entry.iri] = entry, place

    declared = {
        prefix: space for source in reversed(sources.values()) for prefix, space in source.prefixes.items()
    }
    prefixes = Prefixes(declared)
    aliases = {
        alias: entry.iri
        for entry, _ in winners.values()
        for alias in _expanded(entry.alternative_ids, prefixes)
        if alias != entry.iri
    }
    for alias in aliases.keys() - aliases.values():  # OWL releases keep a nameless class for a merged ID.
        if alias in winners and not winners[alias][0].names:
            del winners[alias]
    for entry, _ in list(winners.values()):
        entry.replaced_by = _expanded(entry.replaced_by, prefixes)
        for other in (*entry.is_a, *entry.part_of):
            if other not in winners:
                winners[other] = Entry(other), -1

    iris = sorted(winners)
    numbers = {iri: number for number, iri in enumerate(iris)}
    entries = [winners[iri][0] for iri in iris]
    offered = [bool(entry.names) and not entry.obsolete for entry in entries]
    names = [
        (name, number) for number, entry in enumerate(entries) if offered[number] for name in entry.names
    ]
    successors = {alias: numbers[iri] for alias, iri in aliases.items() if alias not in numbers}
    for entry in entries:
        if entry.obsolete:
            heirs = [numbers[iri] for iri in _heirs(entry, winners, aliases) if offered[numbers[iri]]]
            if len(heirs) == 1:
                successors[entry.iri] = heirs[0]
            names += [(_former(name, len(heirs)), heir) for heir in heirs for name in entry.names]
    edges = {
        Relation.IS_A: [(number, numbers[iri]) for number, entry in enumerate(entries) for iri in entry.is_a],
        Relation.PART_OF: [
            (number, numbers[iri]) for number, entry in enumerate(entries) for iri in entry.part_of
        ],
    }
    hierarchy = Hierarchy.of(edges, len(iris))
    children = np.diff(hierarchy.down[Relation.IS_A].starts)
    return Merged(
        ontologies={
            name: Holdings(
                source.version,
                np.array([numbers[entry.iri] for entry in source.own if entry.iri in numbers], np.int32),
                len(source.own) + len(source.imported),
            )
            for name, source in sources.items()
        },
        prefixes=declared,
        iris=iris,
        entries=list(map(msgspec.msgpack.Encoder().encode, entries)),
        describers=np.array([winners[iri][1] for iri in iris], np.int32),
        offered=np.array(offered, np.bool_),
        successors=successors,
        hierarchy=hierarchy,
        names=NameIndex.of([name for name, _ in names], [owner for _, owner in names], children),
        texts=[name.text for name, _ in names],
    )


def _expanded(ids: list[str], prefixes: Prefixes) -> list[str]:
    iris = []
    for id in ids:
        with suppress(InvalidInput):  # Some files put prose there.
            iris.append(prefixes.expand(id))
    return iris


def _heirs(entry: Entry, winners: dict[str, tuple[Entry, int]], aliases: dict[str, str]) -> list[str]:
    """The terms in use that an obsolete one's chain of replacements ends in."""
    heirs, queue = [], [entry.iri]
    for iri in queue:
        found = winners[iri][0] if iri in winners else None
        if found and not found.obsolete:
            heirs.append(iri)
        else:
            following = found.replaced_by if found and found.replaced_by else [aliases.get(iri, iri)]
            queue += [other for other in following if other not in queue]
    return heirs


def _former(name: Name, heirs: int) -> Name:
    text = name.text[9:] if name.text.lower().startswith("obsolete ") else name.text
    kind = NameKind.FORMER if name.kind <= NameKind.EXACT and heirs == 1 else NameKind.RELATED
    return Name(kind, text, name.language, key(text))

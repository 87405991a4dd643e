"""A template's definition as triples, and back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields

import msgspec

from kgrec.model import ntriples as nt
from kgrec.model.identifiers import Iris, last_segment
from kgrec.model.records import Binding, Constraints, Field, Option, Template
from kgrec.model.vocabulary import KGREC, RDF
from kgrec.store.sparql import delete_subjects, insert

_SETTINGS = ("name", "multiple", "separator", "recommended", "inferred")
_COLUMNS = ("id_column", "study_column")
_CONSTRAINTS = tuple(field.name for field in fields(Constraints))


def redefining(iris: Iris, old: Template | None, new: Template) -> Iterator[str]:
    """Updates that replace one definition by another."""
    if old != new:
        graph = iris.template(new.name)
        if old:
            yield delete_subjects(graph, {subject for subject, _, _ in _triples(iris, old)})
        yield insert(graph, (" ".join((*triple, ".")) for triple in _triples(iris, new)))


def read_template(iris: Iris, name: str, triples: Iterable[list[str]]) -> Template:
    about: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for subject, predicate, thing in triples:
        about[subject][f"<{predicate}>"].append(thing)

    def ordered(subject: str, predicate: str) -> list[str]:
        return sorted(about[subject][predicate], key=lambda node: int(about[node][KGREC.position][0]))

    def settings(node: str, names: Iterable[str]) -> dict[str, str]:
        return {name: found[0] for name in names if (found := about[node][_property(name)])}

    def field(node: str) -> Field:
        options = (about[option] for option in ordered(node, KGREC.option))
        binding = Binding(
            tuple(sorted(map(last_segment, about[node][KGREC.ontology]))),
            tuple(sorted(about[node][KGREC.under])),
            tuple(Option(*option[KGREC.optionText], *option[KGREC.optionTerm]) for option in options),
        )
        parts = {"binding": msgspec.to_builtins(binding), "constraints": settings(node, _CONSTRAINTS)}
        return msgspec.convert(settings(node, _SETTINGS) | parts, Field, strict=False)

    graph = iris.template(name)
    return Template(name, tuple(map(field, ordered(graph, KGREC.field))), **settings(graph, _COLUMNS))


def _triples(iris: Iris, template: Template) -> Iterator[tuple[str, str, str]]:
    subject = f"<{iris.template(template.name)}>"
    yield subject, RDF.type, KGREC.Template
    yield subject, KGREC.name, nt.text(template.name)
    yield from ((subject, _property(c), nt.text(name)) for c in _COLUMNS if (name := getattr(template, c)))
    for position, field in enumerate(template.fields):
        iri = iris.field(template.name, field.name)
        node = f"<{iri}>"
        yield subject, KGREC.field, node
        yield node, RDF.type, KGREC.Field
        yield node, KGREC.position, nt.literal(position)
        settings = {name: getattr(field, name) for name in _SETTINGS} | asdict(field.constraints)
        yield from ((node, _property(name), nt.literal(v)) for name, v in settings.items() if v is not None)
        yield from ((node, KGREC.ontology, nt.iri(iris.ontology(name))) for name in field.binding.ontologies)
        yield from ((node, KGREC.under, nt.iri(term)) for term in field.binding.under)
        for place, (text, term) in enumerate(field.binding.options):
            option = f"<{iri}#option{place}>"
            yield node, KGREC.option, option
            yield option, KGREC.position, nt.literal(place)
            yield option, KGREC.optionText, nt.text(text)
            if term:
                yield option, KGREC.optionTerm, nt.iri(term)


def _property(name: str) -> str:
    """
    >>> _property("min_length")
    '<urn:kgrec:minLength>'
    """
    return f"<{KGREC.base}{name[0]}{name.title().replace('_', '')[1:]}>"

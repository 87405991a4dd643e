"""kgrec: recommend metadata values and ontology terms from a knowledge graph."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgrec.batches import Workers as Workers
    from kgrec.formats.records import ReadOptions as ReadOptions
    from kgrec.graph import KnowledgeGraph as KnowledgeGraph
    from kgrec.model.annotations import Cutoffs as Cutoffs
    from kgrec.model.annotations import Workflow as Workflow
    from kgrec.model.curation import Predicate as Predicate
    from kgrec.model.curation import Verdict as Verdict
    from kgrec.model.errors import KgrecError as KgrecError
    from kgrec.model.recommendations import Strategy as Strategy
    from kgrec.model.records import Binding as Binding
    from kgrec.model.records import Constraints as Constraints
    from kgrec.model.records import Field as Field
    from kgrec.model.records import FieldValue as FieldValue
    from kgrec.model.records import Option as Option
    from kgrec.model.records import Template as Template
    from kgrec.model.senses import Document as Document
    from kgrec.model.senses import SenseMethod as SenseMethod
    from kgrec.model.senses import SenseOptions as SenseOptions
    from kgrec.model.terms import Relation as Relation
    from kgrec.model.terms import Scope as Scope
    from kgrec.sheets.export import export_records as export_records
    from kgrec.sheets.review import review_file as review_file
    from kgrec.store.remote.address import Remote as Remote
    from kgrec.text.endpoints import Endpoint as Endpoint

# Imported on first use, so that the command line starts quickly.
_HOMES = {
    "KnowledgeGraph": "graph",
    "Remote": "store.remote.address",
    "ReadOptions": "formats.records",
    "Workers": "batches",
    "export_records": "sheets.export",
    "review_file": "sheets.review",
    "KgrecError": "model.errors",
    "Endpoint": "text.endpoints",
    **dict.fromkeys(("Cutoffs", "Workflow"), "model.annotations"),
    **dict.fromkeys(("Predicate", "Verdict"), "model.curation"),
    "Strategy": "model.recommendations",
    **dict.fromkeys(("Binding", "Constraints", "Field", "FieldValue", "Option", "Template"), "model.records"),
    **dict.fromkeys(("Document", "SenseMethod", "SenseOptions"), "model.senses"),
    **dict.fromkeys(("Relation", "Scope"), "model.terms"),
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kgrec' has no attribute {name!r}")
    return getattr(import_module(f"kgrec.{_HOMES[name]}"), name)

"""Moved; import from kgrec.records.decisions."""

from kgrec.records.decisions import Decisions as Decisions

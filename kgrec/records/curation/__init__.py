"""Curators' decisions: making, loading and withdrawing them, and listing the values that await one."""

from kgrec.records.curation.service import Curation

__all__ = ["Curation"]

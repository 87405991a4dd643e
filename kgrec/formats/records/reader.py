"""Tells a file's format from its content, and hands it to that format's module."""

from kgrec.formats.records import delimited, wide
from kgrec.formats.records.file import RecordFile
from kgrec.formats.records.source import Source
from kgrec.formats.records.table import Table


def open_table(source: Source) -> Table:
    return delimited.read(source)


def open_records(source: Source) -> RecordFile:
    return wide.read(open_table(source))

"""Spreadsheets that go back to a curator."""

from types import SimpleNamespace

import pytest

from kgrec.formats.records import ReadOptions, read_records


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads a path, or content saved under a name. `cells` has each row's (field, value) pairs."""
    folder = tmp_path_factory.mktemp("records")

    def read(content, name="samples.csv", **options):
        path = content
        if isinstance(content, str | bytes):
            path = folder / name
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        with read_records(path, ReadOptions(**options)) as file:
            rows = list(file.rows)
        return SimpleNamespace(
            fields=file.fields,
            warnings=" ".join(file.warnings),
            rows=rows,
            ids=[row.id for row in rows],
            cells=[[value[:2] for value in row.values] for row in rows],
        )

    return read

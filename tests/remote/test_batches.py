import pytest

from kgrec import Workers, review_file


@pytest.mark.engines("oxigraph")
def test_workers_review_from_a_remote_store_as_the_writer_does(graph, write, tmp_path):
    graph.load_records(write("old.csv", "f,g\n" + "liver,bile\nlung,air\n" * 10), "t")
    file = write("new.csv", "f,g\n" + "".join(f",{word} {n}\n" for n in range(5) for word in ("bile", "air")))
    review_file(graph, file, "t", here := tmp_path / "here.csv")
    review_file(graph, file, "t", there := tmp_path / "there.csv", workers=Workers(2))
    assert "f: liver" in here.read_text() and there.read_text() == here.read_text()

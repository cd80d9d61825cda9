"""The tour, run in a real kernel. Its cells are found by their ids."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

TOUR = Path(__file__).resolve().parents[3] / "docs/tour.ipynb"


@pytest.fixture(scope="module")
def outputs():
    notebook = nbformat.read(TOUR, as_version=4)
    client = NotebookClient(notebook, timeout=120)
    client.km = client.create_kernel_manager()
    # With no installed kernels to choose from, it is this interpreter that runs, and so this oddly.
    client.km.kernel_spec_manager.kernel_dirs = []
    client.execute()
    return {cell.id: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}


def test_the_tour_is_stored_without_outputs():
    notebook = nbformat.read(TOUR, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_each_cell_shows_one_thing_and_no_warning(outputs):
    for cell, shown in outputs.items():
        assert len(shown) == 1 and shown[0].get("name") != "stderr", cell


@pytest.mark.parametrize(
    ("cell", "answer"),
    [
        ("chance", "Fraction(25, 108)"),
        ("botch", f"Fraction({7**5 - 6**5}, {7**5})"),
        ("fold", "Fraction(25, 648)"),
    ],
)
def test_known_fractions(outputs, cell, answer):
    assert outputs[cell][0].data["text/plain"] == answer


@pytest.mark.parametrize(
    ("cell", "texts"),
    [
        ("roll", ["12.24"]),
        ("names", ["partial", "44.44"]),
        ("compare", ["greatsword", "greataxe", "16.67", "8.33"]),
        ("grid", ["hits", "ones", "7.78"]),
        ("deck", ["30.87"]),
        ("game", ["win", "49.29"]),
        ("best", ["8.14"]),
    ],
)
def test_odds_are_shown_as_a_table_and_a_chart(outputs, cell, texts):
    html = outputs[cell][0].data["text/html"]
    assert [text for text in ["<table", "<svg", *texts] if text not in html] == []


def test_the_frame_has_a_column_for_each_bonus(outputs):
    header, *rows = (line.split() for line in outputs["frame"][0].data["text/plain"].splitlines())
    assert header == ["-1", "+0", "+1", "+2", "+3"]
    assert ["miss", "0.583", "0.417", "0.278", "0.167", "0.083"] in rows


def test_pig_is_banked_at_twenty(outputs):
    assert outputs["strategy"][0].text == "Bank at 20 or more.\n"

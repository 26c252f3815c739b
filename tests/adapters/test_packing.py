"""What is refused before any weights are loaded."""

import json

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.training import packing


def row(text):
    return json.dumps({"prompt": text, "completion": "Done."}) + "\n"


def test_merging_overwrites_nothing(shelf, trained, write):
    trained("ours")
    theirs = write("out/notes.txt", "mine")

    for out in (theirs, theirs.parent):
        with pytest.raises(TacitError, match="overwrites nothing"):
            packing.merge(shelf, "ours", None, out, Listener())
    assert [*theirs.parent.iterdir()] == [theirs]
    assert theirs.read_text() == "mine"


def test_a_missing_extra_names_the_command_that_adds_it(shelf, trained, project, monkeypatch):
    trained("ours")
    monkeypatch.setattr("tacit_ls.extras.find_spec", lambda name: name != "llmcompressor")

    with pytest.raises(TacitError, match=r"pip install '\.\[quantize\]'"):
        packing.quantize(shelf, "ours", None, [], 64, project / "out", Listener())
    assert not (project / "out").exists()


def test_calibration_rows_come_from_all_over_the_file(write):
    file = write("rows.jsonl", "".join(row(str(n)) for n in range(9)))

    chosen = packing.calibration_rows(file, 3)

    assert [each["messages"][0]["content"] for each in chosen] == [*"036"]


@pytest.mark.parametrize("line", ["{", "[]", '{"prompt": "x"}', '{"messages": "hello"}'])
def test_a_row_of_another_shape_is_named(write, line):
    with pytest.raises(TacitError, match="Line 2 of"):
        packing.calibration_rows(write("rows.jsonl", row("fine") + line), 9)

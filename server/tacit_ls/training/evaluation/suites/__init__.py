"""The public suites, with one table row for each."""

import os
from collections import Counter
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, expanded
from tacit_ls.settings.schema import Settings
from tacit_ls.training.evaluation.case import Case
from tacit_ls.training.evaluation.rows import bad_data
from tacit_ls.training.evaluation.suites import bfcl, humaneval, humanevalpack, infilling, mbpp
from tacit_ls.training.evaluation.suites.suite import Setup, Suite, data_files

REPLAY = "replay"
"""The one suite with no set: it is the user's own history."""
SUITES = {
    "humaneval": Suite(("humaneval", "human-eval"), ("humaneval.json*",), humaneval.load),
    "mbpp": Suite(
        ("mbpp", "mbpp-sanitized", "sanitized-mbpp"),
        ("sanitized-mbpp.json*", "mbpp*.json*"),
        mbpp.load,
    ),
    "humanevalpack": Suite(
        ("humanevalpack", "humanevalfix"),
        ("python.json*", "js.json*", "go.json*", "java.json*"),
        humanevalpack.load,
        has_languages=True,
    ),
    "infilling": Suite(
        ("infilling", "humaneval-infilling", "human-eval-infilling"),
        ("*singlelineinfilling.json*", "*randomspaninfillinglight.json*"),
        infilling.load,
        is_completion=True,
    ),
    "bfcl": Suite(
        ("bfcl",),
        tuple(
            f"bfcl_v?_{each}.json*"
            for each in ("simple", "simple_python", "multiple", "parallel", "irrelevance")
        ),
        bfcl.load,
    ),
}


def suite_named(name: str) -> str:
    wanted = name.strip().lower().replace("_", "-")
    for own, suite in SUITES.items():
        if wanted in suite.folders:
            return own
    if wanted == REPLAY:
        return REPLAY
    known = ", ".join([*SUITES, REPLAY])
    raise TacitError("bad_request", f"There is no suite `{name}`. Try: {known}.")


def find_suites(folder: Path) -> dict[str, Path]:
    """Each suite whose set is in `folder`, with the folder that holds its files."""
    found = {name: suite.files_under(folder) for name, suite in SUITES.items()}
    return {name: files[0].parent for name, files in found.items() if files}


def files_of(suite: str, data: Path) -> list[Path]:
    """`data` is a set's file, its folder, or the folder above that."""
    data = expanded(data)
    if not os.path.exists(data):  # noqa: PTH110
        raise bad_data(f"{data} does not exist")
    if not data.is_dir():
        return [data]
    if files := SUITES[suite].files_under(data):
        return files
    if len(only := data_files(data)) == 1:
        return only
    raise bad_data(f"{data} has no file of {suite}, such as {SUITES[suite].patterns[0]}")


def load_cases(
    suite: str,
    data: Path,
    settings: Settings,
    home: Home,
    *,
    limit: int | None = None,
    language: str | None = None,
) -> list[Case]:
    """It refuses bad data, and a machine that cannot run the tests."""
    suite = suite_named(suite)
    if not SUITES[suite].has_languages and (language or "python").lower() != "python":
        raise TacitError("bad_request", f"{suite} has no other language. Leave out --language.")
    cases = SUITES[suite].load(files_of(suite, data), Setup(settings, home, language))
    twice, count = Counter(each.id for each in cases).most_common(1)[0]
    if count > 1:
        raise bad_data(f"{data} has {twice} more than once")
    return cases[:limit]

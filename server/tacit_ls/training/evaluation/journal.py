"""The Verdicts of a run that is not over, so that it can go on where it stopped."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, make_private_file
from tacit_ls.training.evaluation.case import Case, Verdict


class Journal:
    def __init__(self, home: Home, run: Sequence[object]) -> None:
        """`run` is all that a Verdict depends on, besides its Case."""
        self._file = home.runs_folder / f"{_digest(run)}.jsonl"

    def read(self, cases: Sequence[Case]) -> dict[str, Verdict]:
        stored = {}
        with suppress(OSError):
            for line in self._file.read_bytes().split(b"\n"):
                with suppress(ValueError, TypeError):
                    key, verdict = json.loads(line)
                    stored[key] = Verdict.model_validate(verdict)
        return {each.id: stored[key] for each in cases if (key := _key(each)) in stored}

    def add(self, case: Case, verdict: Verdict) -> None:
        try:
            make_private_file(self._file)
            with self._file.open("a", encoding="ascii") as file:
                # The line break comes first, to end a line that a killed run left torn.
                file.write("\n" + json.dumps([_key(case), verdict.model_dump()]))
        except OSError as error:
            message = f"{self._file} cannot be written: {error.strerror}. Check TACIT_HOME."
            raise TacitError("not_written", message) from error

    def discard(self) -> None:
        with suppress(OSError):
            self._file.unlink()


def _key(case: Case) -> str:
    return _digest([case.id, case.content])


def _digest(parts: Sequence[object]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

"""The Verdicts of a run that is not over, so that it can go on where it stopped."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, make_private_file, write_private
from tacit_ls.training.evaluation.case import Case, Verdict


class Journal:
    def __init__(self, home: Home, run: Sequence[object]) -> None:
        """`run` is all that a Verdict depends on, besides its Case."""
        self._file = home.runs_folder / f"{_digest(run)}.jsonl"

    def read(self, cases: Sequence[Case]) -> dict[str, Verdict]:
        stored = self._stored()
        return {each.id: stored[key] for each in cases if (key := _key(each)) in stored}

    def add(self, case: Case, verdict: Verdict) -> None:
        try:
            make_private_file(self._file)
            with self._file.open("a", encoding="ascii") as file:
                file.write(_line(_key(case), verdict))
        except OSError as error:
            message = f"{self._file} cannot be written: {error.strerror}. Check TACIT_HOME."
            raise TacitError("not_written", message) from error

    def discard(self, cases: Sequence[Case]) -> None:
        """Those of other cases stay: a short run must not cost a long one its work."""
        gone = set(map(_key, cases))
        rest = "".join(_line(key, each) for key, each in self._stored().items() if key not in gone)
        with suppress(OSError):
            if rest:
                write_private(self._file, rest)
            else:
                self._file.unlink()

    def _stored(self) -> dict[str, Verdict]:
        stored = {}
        with suppress(OSError):
            for line in self._file.read_bytes().split(b"\n"):
                with suppress(ValueError, TypeError):
                    key, verdict = json.loads(line)
                    stored[key] = Verdict.model_validate(verdict)
        return stored


def _line(key: str, verdict: Verdict) -> str:
    # The line break comes first, to end a line that a killed run left torn.
    return "\n" + json.dumps([key, verdict.model_dump()])


def _key(case: Case) -> str:
    return _digest([case.id, case.content])


def _digest(parts: Sequence[object]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

"""Observations as weeks of work would leave them, without the weeks."""

import itertools
from datetime import UTC, datetime, timedelta

from tacit_ls.home import Home
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.workspace.repository import Repository

_minutes = itertools.count()


def worked(project, *edits):
    """Each edit is an instruction, the target, what the model wrote, and what the user kept."""
    store = Store(Home.find().store_file)
    store.append(Repository(project).checkout().keys, [e for edit in edits for e in _life(*edit)])
    store.close()


def logging_edits(numbers):
    return [
        (
            f"report item {n}",
            f"def step_{n}(item_{n}):\n    pass\n",
            f"def step_{n}(item_{n}):\n    print(item_{n})\n",
            f"def step_{n}(item_{n}):\n    log.info(item_{n})\n",
        )
        for n in numbers
    ]


def _life(instruction, target, written, kept):
    id = f"s{next(_minutes)}"
    for kind, final in (("suggested", None), ("accepted", written), ("corrected", kept)):
        yield Observation(
            kind="survived" if kind == "corrected" and kept == written else kind,
            time=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=next(_minutes)),
            suggestion=id,
            intent="edit",
            instruction=instruction,
            path=f"{id}.py",
            language="python",
            target=target,
            shown_text=written,
            final_text=final,
        )

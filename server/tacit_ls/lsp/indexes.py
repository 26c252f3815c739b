"""Each workspace's index. They start before anything heavy is imported."""

from functools import partial
from pathlib import Path

from tacit_ls.context.index.index import Index
from tacit_ls.home import Home
from tacit_ls.lsp.progress import Bar
from tacit_ls.lsp.session import Session
from tacit_ls.workspace.workspace import Workspace


def start_index(session: Session, root: Path) -> Index:
    if root not in session.indexes:
        # Going to a library's definition opens a file far from the user's folders.
        is_a_project = root in session.folders or not session.folders
        workspace = Workspace(root, session.buffers, is_a_project=is_a_project)
        index = Index(workspace, Home.find().index_folder)
        index.on_progress = _Progress(session).report
        index.on_ready = partial(_announce, session, index)
        session.indexes[root] = index
        index.look()
    return session.indexes[root]


def _announce(session: Session, index: Index) -> None:
    params = {"uri": index.workspace.root.as_uri(), "state": "ready", "files": len(index.records)}
    session.protocol.notify("tacit/index", params)


class _Progress:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._bar: Bar | None = None

    def report(self, done: float | None) -> None:
        if done is not None:
            self._bar = self._bar or Bar(self._session, None, may_be_cancelled=False)
            self._bar.report("Indexing", done)
        elif self._bar:
            self._bar.end()
            self._bar = None

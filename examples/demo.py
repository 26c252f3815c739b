"""Plays a user in an editor: asks `tacit lsp` for an edit, looks at it, and accepts it.

Only the user's side is scripted. The model is the embedded one, or the one at TACIT_MODEL_URL.
"""

import asyncio
import difflib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient
from rich.console import Console
from rich.syntax import Syntax

TACIT = [sys.executable, "-m", "tacit_ls"]
FILE, CURSOR_ON = "cart.py", "def average_price"
INSTRUCTION = "Return 0 if prices is empty."

console = Console(markup=False, highlight=False)


class Editor:
    """As much of an editor as one ASCII file needs."""

    def __init__(self, path: Path) -> None:
        self.path, self.text, self.version = path, path.read_text(), 1
        self.client = LanguageClient("demo", "1")
        self.status = console.status("Waiting for the server")
        on = self.client.feature
        on("tacit/delta")(lambda params: self._on_text(params.text))
        on("tacit/suggestion")(lambda _: None)
        on(types.PROGRESS)(lambda params: self._on_progress(params.value))
        on(types.WINDOW_SHOW_MESSAGE)(lambda params: console.print(params.message, style="yellow"))
        on(types.WORKSPACE_APPLY_EDIT)(lambda params: self._on_edit(params.edit))

    async def start(self) -> None:
        await self.client.start_io(*TACIT, "lsp")
        await self.client.initialize_async(
            types.InitializeParams(
                types.ClientCapabilities(),
                root_uri=self.path.parent.as_uri(),
                initialization_options={"review": "client"},
            )
        )
        self.client.initialized(types.InitializedParams())
        item = types.TextDocumentItem(self.path.as_uri(), "python", self.version, self.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    async def stop(self) -> None:
        self.status.stop()
        await self.client.shutdown_async(None)
        self.client.exit(None)
        await self.client.stop()  # type: ignore[no-untyped-call]

    async def command(self, name: str, **argument: object) -> Any:
        params = types.ExecuteCommandParams(name, [argument], work_done_token=name)
        return await self.client.workspace_execute_command_async(params)

    def text_after(self, edits: list[dict[str, Any]]) -> str:
        text, lines = self.text, self.text.splitlines(keepends=True)
        for edit in reversed(edits):
            start, end = (
                len("".join(lines[: position["line"]])) + position["character"]
                for position in (edit["range"]["start"], edit["range"]["end"])
            )
            text = text[:start] + edit["newText"] + text[end:]
        return text

    def _on_text(self, text: str) -> None:
        self.status.stop()
        console.print(text, end="", style="dim", soft_wrap=True)

    def _on_progress(self, value: dict[str, Any]) -> None:
        percent = f" {value['percentage']}%" if "percentage" in value else ""
        self.status.update(value.get("message", "") + percent)

    def _on_edit(self, edit: types.WorkspaceEdit) -> types.ApplyWorkspaceEditResult:
        edits = self.client.protocol._converter.unstructure(edit)["changes"][self.path.as_uri()]
        self.text, self.version = self.text_after(edits), self.version + 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.path.as_uri()),
                [types.TextDocumentContentChangeWholeDocument(self.text)],
            )
        )
        return types.ApplyWorkspaceEditResult(applied=True)


def step(text: str) -> None:
    console.print(f"\n{text}", style="bold")


async def edit_and_accept(editor: Editor) -> None:
    cursor = {"line": editor.text[: editor.text.index(CURSOR_ON)].count("\n"), "character": 0}
    step(f'1. With the cursor on `{CURSOR_ON}` in {FILE}, the user asks: "{INSTRUCTION}"')
    editor.status.start()
    suggestion = await editor.command(
        "tacit.edit",
        uri=editor.path.as_uri(),
        range={"start": cursor, "end": cursor},
        instruction=INSTRUCTION,
        token="demo",
    )

    step("\n2. Tacit reads the reply, checks it, and suggests:")
    texts = (editor.text, editor.text_after(suggestion["hunks"]))
    old, new = (text.splitlines(keepends=True) for text in texts)
    diff = "".join(difflib.unified_diff(old, new, FILE, FILE)).rstrip()
    console.print(Syntax(diff, "diff", theme="ansi_dark"))

    step("3. The user accepts, and the editor's buffer becomes:")
    await editor.command("tacit.accept", id=suggestion["id"])
    console.print(Syntax(editor.text.rstrip(), "python", theme="ansi_dark"))


async def run(path: Path) -> None:
    editor = Editor(path)
    await editor.start()
    try:
        await edit_and_accept(editor)
    finally:
        await editor.stop()


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="tacit-demo-") as folder:
        project = shutil.copytree(Path(__file__).parent / "shop", Path(folder) / "shop")
        # The user's own memory is left alone, and the model does not outstay the demo.
        os.environ.setdefault("TACIT_HOME", str(Path(folder) / "home"))
        os.environ.setdefault("TACIT_IDLE_SECONDS", "5")
        try:
            asyncio.run(run(project / FILE))
        except JsonRpcException as error:
            sys.exit(f"\nTacit: {error.message}")

        step("4. The outcome is remembered. From `tacit memory export`:")
        exported = subprocess.check_output([*TACIT, "memory", "export"], cwd=project)
        last = json.loads(exported.splitlines()[-1])
        shown = ("kind", "time", "path", "model", "instruction", "target", "final_text")
        console.print_json(data={name: last[name] for name in shown})


if __name__ == "__main__":
    main()

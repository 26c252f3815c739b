"""Plays a user in an editor, who corrects two of `tacit lsp`'s edits and not the third.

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
FILE = "cart.py"
REQUESTS = (("shipping", "amount"), ("discount", "price"), ("postage", "weight"))
MODELS_WAY, USERS_WAY, IMPORT = "ValueError", "ShopError", "from errors import ShopError"

console = Console(markup=False, highlight=False)


class Editor:
    """As much of an editor as one ASCII file needs."""

    def __init__(self, path: Path) -> None:
        self.path, self.text, self.version = path, path.read_text(), 1
        self.client = LanguageClient("demo", "1")
        self.status = console.status("Waiting for the server")
        on = self.client.feature
        on("tacit/delta")(lambda params: self._on_text(params.text))
        on("tacit/index")(lambda _: None)
        on("tacit/suggestion")(lambda _: None)
        on("tacit/lessonsChanged")(lambda _: None)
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

    def type(self, text: str) -> None:
        self.text, self.version = text, self.version + 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.path.as_uri()),
                [types.TextDocumentContentChangeWholeDocument(self.text)],
            )
        )

    def save(self) -> None:
        self.path.write_text(self.text)
        document = types.TextDocumentIdentifier(self.path.as_uri())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(document))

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
        self.type(self.text_after(edits))
        return types.ApplyWorkspaceEditResult(applied=True)


def step(text: str) -> None:
    console.print(f"\n{text}", style="bold")


async def ask(editor: Editor, function: str, name: str) -> Any:
    """Shows the Suggestion, and accepts it."""
    instruction = f"Raise an error if {name} is negative."
    step(f'On `{function}`, the user asks: "{instruction}" The model writes:')
    cursor = {
        "line": editor.text[: editor.text.index(f"def {function}")].count("\n"),
        "character": 0,
    }
    editor.status.start()
    suggestion = await editor.command(
        "tacit.edit",
        uri=editor.path.as_uri(),
        range={"start": cursor, "end": cursor},
        instruction=instruction,
        token="demo",
    )
    step("\nTacit suggests, and the user accepts:")
    show_diff(editor.text, editor.text_after(suggestion["hunks"]))
    await editor.command("tacit.accept", id=suggestion["id"])
    return suggestion


async def correct(editor: Editor) -> None:
    if MODELS_WAY not in editor.text:
        sys.exit(f"This model did not write `{MODELS_WAY}`, so the user has nothing to correct.")
    step("But this project has an error of its own. The user corrects that, and saves:")
    accepted = editor.text
    editor.type(accepted.replace(MODELS_WAY, USERS_WAY))
    if IMPORT not in editor.text:
        editor.type(editor.text.replace("\n\n", f"\n\n{IMPORT}\n\n", 1))
    show_diff(accepted, editor.text)
    editor.save()
    await editor.command("tacit.lessons")  # It answers once the save has been learned from.


def show_diff(before: str, after: str) -> None:
    lines = [*difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm="")][2:]
    diff = "\n".join(line for line in lines if not line.startswith("@@"))
    console.print(Syntax(diff, "diff", theme="ansi_dark"))


async def run(path: Path) -> None:
    editor = Editor(path)
    await editor.start()
    try:
        for number, request in enumerate(REQUESTS, start=1):
            console.rule(f"Request {number}")
            suggestion = await ask(editor, *request)
            if number < len(REQUESTS):
                await correct(editor)
    finally:
        await editor.stop()
    if MODELS_WAY in editor.text or not suggestion["lessons"]:
        sys.exit("No lesson shaped the third suggestion.")
    for lesson in suggestion["lessons"]:
        step(f"Nothing to correct. Why: {lesson['text']}, from {lesson['evidence']} corrections.")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="tacit-demo-") as folder:
        project = shutil.copytree(Path(__file__).parent / "shop", Path(folder) / "shop")
        # The user's own memory is left alone, and the model does not outstay the demo.
        os.environ.setdefault("TACIT_HOME", str(Path(folder) / "home"))
        os.environ.setdefault("TACIT_IDLE_SECONDS", "5")
        os.environ["TACIT_LESSONS"] = "rewrites"
        console.print("In this demo the model is shown no lessons, so it cannot learn. Tacit does.")
        try:
            asyncio.run(run(project / FILE))
        except JsonRpcException as error:
            sys.exit(f"\nTacit: {error.message}")

        console.rule("What is remembered")
        step("tacit lessons")
        subprocess.run([*TACIT, "lessons"], cwd=project, check=True)
        step("The last outcome, from tacit memory export")
        exported = subprocess.check_output([*TACIT, "memory", "export"], cwd=project)
        accepted = [
            each for each in map(json.loads, exported.splitlines()) if each["kind"] == "accepted"
        ]
        shown = ("kind", "time", "path", "model", "instruction", "final_text")
        console.print_json(data={name: accepted[-1][name] for name in shown})


if __name__ == "__main__":
    main()

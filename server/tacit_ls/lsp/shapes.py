"""Our values as the JSON that an editor expects."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from tacit_ls.lsp.capabilities import Abilities
from tacit_ls.review.batches import Offered
from tacit_ls.review.suggestion import Shown
from tacit_ls.text.change import FileChange
from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import Edit, to_edit
from tacit_ls.text.positions import Columns

Json = dict[str, Any]


def suggestion(offered: Offered, abilities: Abilities) -> Json:
    if isinstance(offered, Shown):
        return _of_one_file(offered, abilities)
    files = [_of_one_file(each, abilities) | _about_the_file(each) for each in offered.files]
    return {
        "id": offered.id,
        "state": offered.state.value,
        "edit": workspace_edit([each.change for each in offered.pending], abilities),
        "hunks": [hunk for each in files for hunk in each["hunks"]],
        "files": files,
        "lessons": [
            *{lesson["id"]: lesson for each in files for lesson in each["lessons"]}.values()
        ],
        "warnings": list(offered.warnings),
    }


def _of_one_file(shown: Shown, abilities: Abilities) -> Json:
    document, columns = shown.document, abilities.columns
    target = Edit(
        document.start_of(shown.target.start), document.start_of(shown.target.end), shown.text
    )
    change = shown.change if shown.hunks else FileChange(document, ())
    return {
        "id": shown.id,
        "state": shown.state.value,
        "edit": workspace_edit([change], abilities),
        "hunks": [
            {"id": id, "uri": document.uri, **text_edit(document, to_edit(document, edit), columns)}
            for id, edit in shown.hunks.items()
        ],
        "target": {"uri": document.uri, **text_edit(document, target, columns)},
        "lessons": [asdict(each) for each in shown.lessons],
        "warnings": list(shown.warnings),
    }


def _about_the_file(shown: Shown) -> Json:
    change = shown.change
    about = {"name": shown.name, "kind": change.kind, "before": change.document.text}
    return about | {"after": change.text} | ({"newUri": change.new_uri} if change.new_uri else {})


def can_be_sent(change: FileChange, abilities: Abilities) -> bool:
    needed = {"delete": "delete", "move": "rename"}.get(change.kind)
    return needed is None or needed in abilities.file_operations


def workspace_edit(changes: Sequence[FileChange], abilities: Abilities) -> Json:
    parts = [part for each in changes for part in _parts(each, abilities)]
    if not abilities.versioned_edits and not any("kind" in each for each in parts):
        return {"changes": {each["textDocument"]["uri"]: each["edits"] for each in parts}}
    return {"documentChanges": parts}


def _parts(change: FileChange, abilities: Abilities) -> Iterator[Json]:
    document, edits = change.document, [*change.edits]
    if change.kind == "delete":
        yield {"kind": "delete", "uri": document.uri, "options": {"ignoreIfNotExists": True}}
        return
    if abilities.is_emacs and document.version is None:
        edits = [replace(each, text=each.text.replace("\r\n", "\n")) for each in edits]
    if abilities.adds_last_break:
        edits = [_before_last_break(document, each) for each in edits]
    if change.kind == "create" and "create" in abilities.file_operations:
        yield {"kind": "create", "uri": document.uri}
    if edits or change.kind != "move":
        yield {
            "textDocument": {"uri": document.uri, "version": document.version},
            "edits": [text_edit(document, each, abilities.columns) for each in edits],
        }
    if change.new_uri:
        yield {"kind": "rename", "oldUri": document.uri, "newUri": change.new_uri}


def _before_last_break(document: Document, edit: Edit) -> Edit:
    end, text = document.line_break, document.text
    if edit.start < len(text) or not edit.text.endswith(end) or text[-1:] not in end:
        return edit
    at = len(text.removesuffix(end))
    return Edit(at, at, text[at:] + edit.text.removesuffix(end))


def command(title: str, name: str, argument: Json) -> Json:
    return {"title": title, "command": name, "arguments": [argument]}


def lines_range(span: Span) -> Json:
    return {
        "start": {"line": span.start, "character": 0},
        "end": {"line": span.end, "character": 0},
    }


def text_edit(document: Document, edit: Edit, columns: Columns) -> Json:
    def position(offset: int) -> Json:
        line, character = columns.write(document, offset)
        return {"line": line, "character": character}

    return {
        "range": {"start": position(edit.start), "end": position(edit.end)},
        "newText": edit.text,
    }

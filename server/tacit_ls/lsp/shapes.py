"""Our values as the JSON that an editor expects."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from tacit_ls.lsp.capabilities import Abilities
from tacit_ls.review.suggestion import Shown
from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import Edit, minimal_edits, to_edit
from tacit_ls.text.positions import Columns

Json = dict[str, Any]


def suggestion(shown: Shown, abilities: Abilities) -> Json:
    document, columns = shown.document, abilities.columns
    target = Edit(
        document.start_of(shown.target.start), document.start_of(shown.target.end), shown.text
    )
    return {
        "id": shown.id,
        "state": shown.state.value,
        "edit": workspace_edit(
            document,
            minimal_edits(document, shown.hunks.values()),
            abilities,
            create=shown.creates_file,
        ),
        "hunks": [
            {"id": id, "uri": document.uri, **text_edit(document, to_edit(document, edit), columns)}
            for id, edit in shown.hunks.items()
        ],
        "target": {"uri": document.uri, **text_edit(document, target, columns)},
        "lessons": [asdict(each) for each in shown.lessons],
        "warnings": list(shown.warnings),
    }


def workspace_edit(
    document: Document, edits: Iterable[Edit], abilities: Abilities, *, create: bool
) -> Json:
    if abilities.is_emacs and document.version is None:
        edits = [replace(each, text=each.text.replace("\r\n", "\n")) for each in edits]
    if abilities.adds_last_break:
        edits = [_before_last_break(document, each) for each in edits]
    text_edits = [text_edit(document, each, abilities.columns) for each in edits]
    creation = [{"kind": "create", "uri": document.uri}] * (create and abilities.creates_files)
    if not abilities.versioned_edits and not creation:
        return {"changes": {document.uri: text_edits}}
    identifier = {"uri": document.uri, "version": document.version}
    return {"documentChanges": [*creation, {"textDocument": identifier, "edits": text_edits}]}


def _before_last_break(document: Document, edit: Edit) -> Edit:
    end, text = document.line_break, document.text
    if edit.start < len(text) or not edit.text.endswith(end) or text[-1:] not in end:
        return edit
    at = len(text.removesuffix(end))
    return Edit(at, at, text[at:] + edit.text.removesuffix(end))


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

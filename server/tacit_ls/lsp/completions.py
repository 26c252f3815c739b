"""`textDocument/inlineCompletion`."""

from lsprotocol import types

from tacit_ls.assistant.completion.requests import CompletionRequest, CompletionStatus
from tacit_ls.lsp.shapes import Json, text_edit
from tacit_ls.lsp.workspaces import Workspaces
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.edits import Edit


async def inline_completions(
    workspaces: Workspaces, snapshot: Snapshot | None, params: types.InlineCompletionParams
) -> Json:
    if snapshot is None:
        return {"items": []}
    document, session = snapshot.document, workspaces.session
    columns = session.abilities.columns

    def offset_of(position: types.Position) -> int:
        return document.offset(columns.read(document, position.line, position.character))

    offset, selected = offset_of(params.position), None
    if info := params.context.selected_completion_info:
        start, end = sorted(map(offset_of, (info.range.start, info.range.end)))
        selected = Edit(start, end, info.text)
    is_invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
    line, _ = columns.write(document, offset)
    completer = workspaces.for_uri(document.uri).completer
    trouble = completer.trouble
    text = await completer.complete(CompletionRequest(snapshot, line, offset, is_invoked, selected))
    if completer.trouble != trouble:
        session.protocol.notify("tacit/statusChanged", {})
    if not text:
        return {"items": []}
    # VS Code shows an item beside its own list only if it replaces the same text, and goes on.
    replaced = selected or Edit(offset, offset, "")
    where = text_edit(document, replaced, columns)["range"]
    return {"items": [{"insertText": replaced.text + text, "range": where}]}


def status_shape(status: CompletionStatus) -> Json:
    return {
        "state": "off" if status.mode == "off" else "on",
        "mode": status.mode,
        "reason": status.reason,
        "model": status.model,
        "family": status.family,
        "offLanguages": list(status.off_languages),
        "quiet": [
            {"language": each.language, "situation": each.situation} for each in status.quiet
        ],
    }

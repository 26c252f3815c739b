"""What the editor can do, reduced once to a few facts, and what we tell it that we can."""

from dataclasses import dataclass

from lsprotocol import types

from tacit_ls.text.positions import Columns

PROTOCOL_VERSION = 1
COMMANDS = (
    "tacit.edit",
    "tacit.apply",
    "tacit.accept",
    "tacit.reject",
    "tacit.chat",
    "tacit.lessons",
    "tacit.status",
)


@dataclass(frozen=True)
class Abilities:
    columns: Columns = Columns.UTF16
    versioned_edits: bool = False
    creates_files: bool = False
    shows_progress: bool = False

    @classmethod
    def of(cls, client: types.ClientCapabilities) -> "Abilities":
        offered = (client.general and client.general.position_encodings) or []
        names = [getattr(each, "value", each) for each in offered]
        edits = (client.workspace and client.workspace.workspace_edit) or None
        operations = (edits and edits.resource_operations) or []
        return cls(
            columns=next((Columns(name) for name in names if name in [*Columns]), Columns.UTF16),
            versioned_edits=bool(edits and edits.document_changes),
            creates_files=types.ResourceOperationKind.Create in operations,
            shows_progress=bool(client.window and client.window.work_done_progress),
        )


def server_capabilities(abilities: Abilities) -> types.ServerCapabilities:
    kinds = types.CodeActionKind
    return types.ServerCapabilities(
        position_encoding=abilities.columns.value,
        text_document_sync=types.TextDocumentSyncOptions(
            open_close=True, change=types.TextDocumentSyncKind.Incremental, save=True
        ),
        code_action_provider=types.CodeActionOptions(
            code_action_kinds=[kinds.QuickFix, kinds.RefactorRewrite, kinds.Refactor]
        ),
        execute_command_provider=types.ExecuteCommandOptions(COMMANDS, work_done_progress=True),
        workspace=types.WorkspaceOptions(
            types.WorkspaceFoldersServerCapabilities(supported=True, change_notifications=True)
        ),
        experimental={"tacit": {"protocol": PROTOCOL_VERSION}},
    )

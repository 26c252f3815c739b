"""What the editor can do, reduced once to a few facts, and what we tell it that we can."""

from dataclasses import dataclass

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from tacit_ls.text.positions import Columns

PROTOCOL_VERSION = 1
# Named here and not beside their handlers, which `initialize` must not wait to import.
COMMANDS = (
    "tacit.edit",
    "tacit.apply",
    "tacit.accept",
    "tacit.reject",
    "tacit.chat",
    "tacit.lessons",
    "tacit.status",
    "tacit.send",
    "tacit.stop",
    "tacit.repeat",
    "tacit.tasks",
    "tacit.answer",
)


@dataclass(frozen=True)
class Abilities:
    columns: Columns = Columns.UTF16
    versioned_edits: bool = False
    file_operations: frozenset[str] = frozenset()
    """Of `create`, `rename` and `delete`."""
    shows_progress: bool = False
    reviews: bool = False
    """It shows a Suggestion as a diff and asks, as our plugins do. Else edits go on trial."""
    shows_lenses: bool = False
    """And asks for them again when told to, without which they would come too late."""
    shows_documents: bool = False
    shows_questions: bool = False
    """By itself, from `tacit/question`."""

    # Quirks, of which no capability tells.
    shows_failures: bool = True
    """Helix writes a command's failure only to its log."""
    shows_long_messages: bool = True
    asks: bool = True
    """Helix has no `window/showMessageRequest`."""
    checks_every_version: bool = True
    """Neovim checks only that of an edit's first file."""
    has_bare_cursor: bool = True
    """For a cursor, Helix sends the character under it, and eglot the word."""
    draws_progress: bool = False
    """Neovim takes it, and shows it only with a plugin."""
    is_emacs: bool = False
    """Its buffers hold no CRLF, and it asks the user before it edits a file that is not open."""
    adds_last_break: bool = False
    """Neovim ends the file itself, so a break after appended text makes a blank line."""

    @classmethod
    def of(cls, params: types.InitializeParams) -> "Abilities":
        client, options = params.capabilities, params.initialization_options
        review = options.get("review") if isinstance(options, dict) else None
        if review is not None and str(review).strip().lower() not in ("client", "apply"):
            message = f'initializationOptions.review is {review!r}. Use "apply" or "client".'
            raise JsonRpcInvalidParams(message, data={"code": "bad_request"})
        workspace = client.workspace or types.WorkspaceClientCapabilities()
        window = client.window or types.WindowClientCapabilities()
        edits = workspace.workspace_edit or types.WorkspaceEditClientCapabilities()
        operations = edits.resource_operations or []
        # Eglot 1.9 gives no name, and an empty `experimental`.
        nameless = "eglot" if client.experimental == {} else ""
        name = params.client_info.name.lower() if params.client_info else nameless
        offered = (client.general and client.general.position_encodings) or []
        names = [getattr(each, "value", each) for each in offered]
        return cls(
            columns=next((Columns(name) for name in names if name in [*Columns]), Columns.UTF16),
            # Neovim checks versions without saying so. Its file operations give it away.
            versioned_edits=bool(edits.document_changes or operations),
            file_operations=frozenset(getattr(each, "value", each) for each in operations),
            shows_progress=bool(window.work_done_progress),
            reviews=str(review).strip().lower() == "client",
            shows_lenses=bool(workspace.code_lens and workspace.code_lens.refresh_support),
            shows_documents=bool(window.show_document and window.show_document.support),
            shows_questions=isinstance(options, dict) and options.get("questions") == "client",
            asks=name != "helix",
            checks_every_version=name != "neovim",
            shows_failures=name != "helix",
            has_bare_cursor=name not in ("helix", "eglot"),
            shows_long_messages=name != "helix",
            draws_progress=bool(window.work_done_progress) and name != "neovim",
            is_emacs=name == "eglot",
            adds_last_break=name == "neovim",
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
        code_lens_provider=types.CodeLensOptions(),
        inline_completion_provider=types.InlineCompletionOptions(),
        execute_command_provider=types.ExecuteCommandOptions(COMMANDS, work_done_progress=True),
        workspace=types.WorkspaceOptions(
            types.WorkspaceFoldersServerCapabilities(supported=True, change_notifications=True)
        ),
        experimental={"tacit": {"protocol": PROTOCOL_VERSION}},
    )

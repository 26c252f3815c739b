"""The one JSON object that each command takes. Unknown fields are ignored."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo

from tacit_ls.assistant.repeats.next_edits import Reach
from tacit_ls.assistant.requests import Exchange, Place
from tacit_ls.context.attachments import Attachment
from tacit_ls.context.target import Diagnostic
from tacit_ls.limits import require_brief
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.document import Position, Range
from tacit_ls.text.positions import Columns
from tacit_ls.tools.kit import Problem


def _brief(words: str, field: ValidationInfo) -> str:
    require_brief(f"The {field.field_name}", words)
    return words


Words = Annotated[str, AfterValidator(_brief)]


class LspPosition(BaseModel):
    line: int = Field(ge=0)
    character: int = Field(ge=0)


class LspRange(BaseModel):
    start: LspPosition
    end: LspPosition


class LspDiagnostic(BaseModel):
    message: str
    range: LspRange | None = None
    source: str | None = None
    code: int | str | dict[str, Any] | None = None

    def ours(self) -> Diagnostic:
        code = None if isinstance(self.code, dict) else self.code
        label = " ".join(str(part) for part in (self.source, code) if part)
        line = self.range.start.line if self.range else None
        return Diagnostic(line, f"{self.message} [{label}]" if label else self.message)


class LspProblem(LspDiagnostic):
    uri: str

    def anywhere(self) -> Problem:
        return Problem(self.uri, (ours := self.ours()).line, ours.message)


class Where(BaseModel):
    uri: str | None = None
    range: LspRange | None = None
    diagnostics: list[LspDiagnostic] | None = None
    token: int | str | None = None

    def place(self, snapshot: Snapshot, columns: Columns) -> Place:
        def read(position: LspPosition) -> Position:
            return columns.read(snapshot.document, position.line, position.character)

        selection = Range(read(self.range.start), read(self.range.end)) if self.range else None
        return Place(snapshot, selection, tuple(each.ours() for each in self.diagnostics or []))


class EditArguments(Where):
    instruction: Words | None = None
    refine: str | None = None
    comment: bool = False
    intent: Literal["edit", "fix", "document", "types", "simplify", "generate", "test"] | None = (
        None
    )


class ApplyArguments(Where):
    uri: str
    code: Words


class RepeatArguments(Where):
    uri: str
    reach: Reach = "here"


class SendArguments(Where):
    uri: str


class ChatArguments(Where):
    message: str
    conversation: str | None = None
    attachments: tuple[Attachment, ...] = ()
    history: tuple[Exchange, ...] | None = None
    problems: list[LspProblem] | None = None


class TaskArguments(Where):
    action: Literal["list", "start", "cancel", "dismiss"] | None = None
    id: str = ""
    message: Words = ""


class AnswerArguments(BaseModel):
    id: str
    choice: str


class Decision(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    hunks: list[str] | None = None
    text: str | None = None
    reason: str | None = None


class LessonArguments(BaseModel):
    action: (
        Literal[
            "list", "show", "add", "mute", "unmute", "forget", "approve", "share", "skip", "exclude"
        ]
        | None
    ) = None
    id: str | None = None
    uri: str | None = None
    text: Words = ""
    suggestion: str | None = None
    team: bool = False
    replaces: str | None = None
    contradicts: list[str] = []

"""What the gateway needs to know of a request. Every other field passes through unread."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tacit_ls.agent.prompts import with_lessons
from tacit_ls.errors import TacitError, reworded

Body = dict[str, Any]
Route = Literal["chat/completions", "completions", "embeddings"]
_Count = Annotated[int, Field(ge=0, lt=2**31)] | None

_USUAL_REPLY_TOKENS = 1024
_SHORT_REPLY_TOKENS = 512
_PREFIX_CHARACTERS = 256


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True)


class Extras(BaseModel, extra="forbid"):
    lessons: str | None = Field(default=None, max_length=500)
    """A repository's remote, whose team lessons are added to the request."""


class _Message(_Open):
    role: str


class _Generation(_Open):
    model: str | None = None
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None
    max_tokens: _Count = None
    max_completion_tokens: _Count = None
    n: _Count = None
    priority: int | None = None


class ChatBody(_Generation):
    messages: list[_Message] = Field(min_length=1)
    tacit: Extras | None = None


class CompletionBody(_Generation):
    prompt: str | list[Any]


class EmbeddingBody(_Open):
    model: str | None = None
    input: str | list[Any]


BODIES: dict[Route, type[BaseModel]] = {
    "chat/completions": ChatBody,
    "completions": CompletionBody,
    "embeddings": EmbeddingBody,
}


@dataclass(frozen=True)
class Asked:
    route: Route
    body: Body
    size: int
    lessons_of: str | None = None
    caching: str | None = None
    """`no-cache` asks for a new answer, and `no-store` also that it is not kept."""

    @classmethod
    def read(cls, route: Route, body: object, size: int) -> "Asked":
        if not isinstance(body, dict):
            raise TacitError("bad_request", "The body must be one JSON object.")
        try:
            checked = BODIES[route].model_validate(body)
        except ValidationError as invalid:
            error = invalid.errors()[0]
            name = ".".join(map(str, error["loc"][:3]))
            raise TacitError(
                "bad_request", f"`{name}` is not valid: {reworded(error['msg'])}."
            ) from None
        extras = checked.tacit if isinstance(checked, ChatBody) else None
        rest = {name: each for name, each in body.items() if name != "tacit"}
        return cls(route, rest, size, extras.lessons if extras else None)

    @property
    def streams(self) -> bool:
        return self.route != "embeddings" and bool(self.body.get("stream"))

    @property
    def wants_usage(self) -> bool:
        return bool((self.body.get("stream_options") or {}).get("include_usage"))

    @property
    def is_deterministic(self) -> bool:
        return self.route == "embeddings" or self.body.get("temperature") == 0

    @property
    def prompt_tokens(self) -> int:
        """A guess, until the model server tells."""
        return self.size // 4

    @property
    def reply_tokens(self) -> int:
        if self.route == "embeddings":
            return 0
        most = self.body.get("max_completion_tokens") or self.body.get("max_tokens")
        usual = 16 if self.route == "completions" else _USUAL_REPLY_TOKENS
        return min(int((most or usual) * (self.body.get("n") or 1)), 2**31)

    @property
    def priority(self) -> int:
        """vLLM serves the lowest first. A caller can only ask to wait longer."""
        if self.route == "completions" and self.reply_tokens <= _SHORT_REPLY_TOKENS:
            ours = 0
        elif self.body.get("tools") or self.reply_tokens > 4 * _USUAL_REPLY_TOKENS:
            ours = 2
        else:
            ours = 1
        return max(ours, self.body.get("priority") or 0)

    @property
    def prefix(self) -> str:
        """What the later turns of a chat, and the next completions in a file, also start with."""
        if self.route != "chat/completions":
            return str(self.body.get("prompt", self.body.get("input")))[:_PREFIX_CHARACTERS]
        messages, text = self.body["messages"], ""
        for each in messages:
            text += _text_of(each)[:_PREFIX_CHARACTERS]
            if each["role"] not in ("system", "developer"):
                break
        return text[:_PREFIX_CHARACTERS]

    @property
    def question(self) -> str:
        said = [each for each in self.body.get("messages", ()) if each["role"] == "user"]
        return _text_of(said[-1]) if said else ""

    def taught(self, lessons: list[str]) -> Body:
        """Adds them to one system message at the start: some chat templates take no other."""
        first, *rest = self.body["messages"]
        if first["role"] not in ("system", "developer"):
            first, rest = {"role": "system", "content": ""}, [first, *rest]
        text = with_lessons(_text_of(first), lessons)
        return self.body | {"messages": [first | {"content": text}, *rest]}


def _text_of(message: Body) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return "\n".join(str(each.get("text", "")) for each in content if isinstance(each, dict))
    return content if isinstance(content, str) else ""

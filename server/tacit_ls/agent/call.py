"""One request's line to the model. Secrets are hidden on the way out and restored on the way in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tacit_ls.context.attachments import Attachment
from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.model.messages import Message, Model, Reply, count_prompt
from tacit_ls.privacy.mask import Mask, RestoringStream

_LEAST_REPLY_TOKENS = 32


@dataclass(frozen=True)
class Call:
    client: ModelClient
    model: Model
    mask: Mask
    listener: Listener
    details: Mapping[str, str] = field(default_factory=dict)
    """What Observations say of how the model was chosen."""

    def room_after(self, messages: Sequence[Message]) -> int:
        return self.model.window - count_prompt(messages)

    def too_long(self, what: str, next_step: str) -> TacitError:
        return TacitError(
            "too_long",
            f"{what} is too long for the {self.model.window:,}-token window of {self.model.name}. "
            f"{next_step}, or give the model a longer window (TACIT_CONTEXT_WINDOW, if its server "
            "does not tell).",
        )

    def hidden(self, messages: Sequence[Message]) -> list[Message]:
        return [{**message, "content": self.mask.hide(message["content"])} for message in messages]

    def hidden_attachments(self, attachments: Sequence[Attachment]) -> tuple[Attachment, ...]:
        return tuple(
            replace(each, text=self.mask.hide(each.text, is_code=each.is_code))
            for each in attachments
        )

    async def ask(
        self,
        messages: Sequence[Message],
        max_tokens: int,
        temperature: float = 0,
        *,
        restore: bool = True,
    ) -> Reply:
        """`max_tokens` is lowered to what the window has room for."""
        messages = self.hidden(messages)
        room = self.room_after(messages)
        if room < _LEAST_REPLY_TOKENS:
            raise self.too_long("The request", "Shorten it")
        self.listener.progress(f"Waiting for {self.model.name}", None)
        mask = self.mask if restore else Mask()
        stream = RestoringStream(mask, self.listener.text)
        reply = await self.client.chat(
            self.model,
            messages,
            max_tokens=min(max_tokens, room),
            temperature=temperature,
            on_text=stream.write,
        )
        stream.flush()
        return replace(reply, text=mask.restore(reply.text))

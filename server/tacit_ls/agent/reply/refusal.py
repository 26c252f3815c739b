"""Declining to turn a reply into a change."""

from tacit_ls.errors import TacitError

_NEXT_STEP = "Ask again in other words, or select less code."


class Refusal(TacitError):
    """`reason` is put to the model too, when it is asked to try once more."""

    def __init__(self, code: str, reason: str, next_step: str = _NEXT_STEP) -> None:
        super().__init__(code, f"Nothing was changed: {reason}. {next_step}")
        self.reason = reason
        self.reply = ""
        """What the model wrote, for a chat to show."""

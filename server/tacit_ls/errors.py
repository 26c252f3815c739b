"""The one kind of error that reaches a user."""


class TacitError(Exception):
    """Says what happened, to what, and what to do next. Programs match on `code`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message

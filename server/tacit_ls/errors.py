"""The one kind of error that reaches a user."""

import re

_IN_OUR_WORDS = (
    (r"Value error, ", ""),
    (r"Input should be a valid boolean.*", "it must be true or false"),
    (r"Input should be a valid integer.*", "it must be a whole number"),
    (r"Input should be a valid number.*", "it must be a number"),
    (r"Input should be a valid string.*", "it must be text"),
    (r"Input should be a valid (?:list|tuple|set|frozenset).*", "it must be a list"),
    (r"Input should be a valid dictionary.*", "it must be a table of names and values"),
    (r"Input should be a valid datetime.*", "it must be a time like 2026-06-01T09:30:00Z"),
    (r"(?:Input|String|Value|List|Tuple) should (.*?)(?: after validation.*)?$", r"it must \1"),
    (r"Field required", "it is missing"),
)


class TacitError(Exception):
    """Says what happened, to what, and what to do next. Programs match on `code`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


def reworded(complaint: str) -> str:
    """pydantic's message about a value, as the end of a sentence of ours."""
    for theirs, ours in _IN_OUR_WORDS:
        if found := re.match(theirs, complaint):
            return found.expand(ours) + complaint[found.end() :]
    return complaint

"""How much Tacit takes on. Each is far above real use, and docs/limits.md has them all."""

from tacit_ls.errors import TacitError

FILE_BYTES = 10_000_000
LINE_CHARACTERS = 100_000
BRACKET_DEPTH = 1000
WORDS_CHARACTERS = 1_000_000
# JSON may spend six bytes on one character of a file.
MESSAGE_BYTES = 64_000_000
MESSAGE_DEPTH = 200
PENDING_SUGGESTIONS = 1000
PENDING_CHARACTERS = 300_000_000
REQUESTS_AT_WORK = 32
REQUESTS_UNANSWERED = 10_000


def file_too_large(name: object, next_step: str = "Split it, or edit it by hand.") -> TacitError:
    return TacitError("too_large", f"{name} is over {FILE_BYTES // 10**6} MB. {next_step}")


def require_brief(what: str, words: str) -> None:
    if len(words) > WORDS_CHARACTERS:
        raise TacitError(
            "too_large",
            f"{what} has {len(words):,} characters, and the limit is {WORDS_CHARACTERS:,}. "
            "Send only the part that matters.",
        )

"""A SlashCommand: a Markdown file whose words stand in for `/NAME` in chat."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tacit_ls.errors import TacitError

_NAME = re.compile(r"\w[\w-]*")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# Not a YAML parser: people write `description: Fix: this`, which one would refuse.
_FIELD = re.compile(r"^([\w-]+)[ \t]*:(.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_ANSWERS = {"true": True, "yes": True, "false": False, "no": False}
_LONGEST = 50_000
_LONGEST_DESCRIPTION = 120


@dataclass(frozen=True)
class SlashCommand:
    name: str
    description: str
    uses_tools: bool
    text: str

    def expand(self, arguments: str) -> str:
        if "$ARGUMENTS" in self.text:
            return self.text.replace("$ARGUMENTS", arguments.strip()).strip()
        return f"{self.text}\n\n{arguments.strip()}".strip()


def commands_in(
    folder: Path, read: Callable[[Path], str], notice: Callable[[str], None]
) -> Iterator[SlashCommand]:
    try:
        files = sorted(folder.iterdir()) if folder.is_dir() else []
    except OSError as error:
        notice(f"{folder} cannot be read: {error.strerror}. Check its permissions.")
        return
    for file in files:
        if file.suffix.lower() == ".md" and not file.name.startswith("."):
            try:
                yield _command(file, read(file))
            except TacitError as error:
                notice(error.message)


def _command(file: Path, text: str) -> SlashCommand:
    def unusable(reason: str) -> TacitError:
        return TacitError("bad_command", f"{file} is not used as a command: {reason}.")

    if not _NAME.fullmatch(file.stem):
        raise unusable("name it with only letters, digits, - and _")
    if len(text) > _LONGEST:
        raise unusable(f"shorten it to {_LONGEST:,} characters")
    text, fields = re.sub(r"\r\n?", "\n", text), {}
    if front := _FRONT_MATTER.match(text):
        fields = {key.lower(): _value(value) for key, value in _FIELD.findall(front[1])}
        text = text[front.end() :]
    elif re.match(r"\s*---[ \t]*\n[\w-]+:", text):
        raise unusable("end its front matter with a line of ---")
    if not (text := text.strip()):
        raise unusable("write in it what the model is to be asked")
    uses_tools = _ANSWERS.get(_value(fields.get("agent", "false").partition("#")[0]).lower())
    if uses_tools is None:
        raise unusable("`agent` must be true or false")
    description = fields.get("description") or text.partition("\n")[0].lstrip("# ")
    return SlashCommand(file.stem.lower(), description[:_LONGEST_DESCRIPTION], uses_tools, text)


def _value(written: str) -> str:
    value = " ".join(re.sub(r"\A\s*[>|][+-]?[ \t]*\n", "", written).split())
    return value[1:-1] if re.fullmatch(r"""".*"|'.*'""", value) else value

"""The words of every prompt. What changes least comes first, for the server's prefix cache."""

import re
from collections.abc import Sequence
from itertools import accumulate

from tacit_ls.context.attachments import Attachment
from tacit_ls.context.passages import Cited, Excerpt
from tacit_ls.context.surroundings import GAP, Surroundings, with_gaps
from tacit_ls.context.target import Diagnostic
from tacit_ls.model.messages import Message
from tacit_ls.text.document import Span, split_lines
from tacit_ls.text.tokens import clip, count_tokens

EDITOR = (
    "You are a careful programmer who edits code as asked. Change only what the instruction "
    "needs, and keep the style of the file. Never put a comment in place of code that stays."
)
COLLEAGUE = (
    "You are Tacit, a programming assistant in the user's editor. Answer briefly and exactly, in "
    "Markdown, with code in fenced blocks. Say so when you do not know."
)
COMMITTER = (
    "You write git commit messages. Reply with the message alone: an imperative subject of at "
    "most 72 characters and, only if it helps, a blank line and a short body that says why."
)

WHOLE = "Reply with the complete new version of the code to change, in one code block."
NEW = "Reply with only the new code for that place, in one code block."
PATCH = """\
Reply with one block like this for each change. SEARCH must quote lines that occur only once.

<<<<<<< SEARCH
the lines as they are
=======
the lines as they should be
>>>>>>> REPLACE"""


END_OF_ELSEWHERE = "That is all from other files."
_LESSONS = "\n\nWhat this user has taught you:\n"


def system(role: str, rules: str, lessons: Sequence[str] = ()) -> Message:
    content = f"{role}\n\nThe project's rules:\n{rules}" if rules else role
    if lessons:
        content += _LESSONS + "\n".join(lessons)
    return {"role": "system", "content": content}


def with_lessons(text: str, lessons: Sequence[str]) -> str:
    """Another tool's system text, with the team's lessons after it."""
    return "\n".join([f"{text}\n\nWhat this team has taught you:".lstrip(), *lessons])


def as_stored(prompt: Sequence[Message]) -> list[Message]:
    """Without lessons and other files: what is forgotten must not live on in every prompt."""
    first, *rest = prompt
    own: list[Message] = [
        {**each, "content": each["content"].rpartition(f"{END_OF_ELSEWHERE}\n\n")[2]}
        for each in rest
    ]
    return [{**first, "content": first["content"].partition(_LESSONS)[0]}, *own]


def rule(text: str, request: str = "") -> str:
    return f'- They rejected an answer to "{request}", saying: {text}' if request else f"- {text}"


def example(before: str, after: str) -> str:
    old, new = (fenced(split_lines(each)) for each in (before, after))
    return f"- They corrected\n{old}\nto\n{new}"


def rejected(code: str) -> str:
    block = fenced(split_lines(code))
    return f"- They rejected this answer to the same request, so give another:\n{block}"


def user(*paragraphs: str) -> Message:
    return {"role": "user", "content": "\n\n".join(filter(None, paragraphs))}


def assistant(text: str) -> Message:
    return {"role": "assistant", "content": text}


def fenced(lines: Sequence[str], label: str = "") -> str:
    """In a fence longer than any that the text holds, so the text cannot close it."""
    text = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
    return f"{fence}{label}\n{text}\n{fence}"


def place(name: str, label: str, around: Surroundings, code: Sequence[str], title: str) -> str:
    """A file as the model sees it. Without `code`, the place is the gap between two parts."""
    parts = [("Above it, for reference", around.above), ("Below it, for reference", around.below)]
    shown = [f"{heading}:\n{fenced(lines, label)}" for heading, lines in parts if lines]
    last = f"{title}:\n{fenced(code, label)}" if code else title
    return "\n\n".join([f"File: {name}", *shown, last])


def attached(attachments: Sequence[Attachment], budget: int) -> str:
    """Small ones first, each with an even share of what is left, so none can take it all."""
    shown = []
    for number, each in enumerate(sorted(attachments, key=lambda each: len(each.text))):
        share = budget // (len(attachments) - number) - count_tokens(each.label) - 20
        if text := clip(each.text, share):
            lines = split_lines(text) if text == each.text else [*split_lines(text), GAP]
            shown.append(f"{each.label}:\n{fenced(lines)}")
            budget -= count_tokens(shown[-1]) + 2
    return "\n\n".join(shown)


def elsewhere(excerpts: Sequence[Excerpt]) -> str:
    """For an edit. Each file is one block, with marks for what is left out."""

    def block(each: Excerpt) -> str:
        numbers = [line for run in each.runs for line in run]
        # A mark at the end shows that a body goes on.
        span = Span(numbers[0], min(numbers[-1] + 2, len(each.lines)))
        return f"{each.name}:\n{fenced(with_gaps(each.lines, span, numbers))}"

    heading = "From other files, for reference. Use it, and do not repeat it."
    return "\n\n".join([heading, *map(block, excerpts), END_OF_ELSEWHERE]) if excerpts else ""


def citable(excerpts: Sequence[Excerpt]) -> str:
    """For an answer. Each run of lines is under the name by which it can be cited."""
    blocks = [
        f"{Cited(each.name, run)}\n{fenced(run.of(each.lines))}"
        for each in excerpts
        for run in each.runs
    ]
    heading = "Code from the project. Where you rely on it, cite its file and line, as path:line."
    return "\n\n".join([heading, *blocks]) if blocks else ""


def map_of(lines: Sequence[str], budget: int) -> str:
    costs = accumulate(count_tokens(each) + 1 for each in lines)
    kept = [each for each, cost in zip(lines, costs, strict=True) if cost <= budget - 20]
    return "\n".join(["The project's main files, with name:line for each:", *kept]) if kept else ""


def problems(diagnostics: Sequence[Diagnostic], lines: Sequence[str]) -> str:
    """Each quotes its line, since the code is shown without line numbers."""

    def describe(diagnostic: Diagnostic) -> str:
        line = diagnostic.line
        quoted = lines[line].strip()[:120] if line is not None and line < len(lines) else ""
        return f"- {diagnostic.message.strip()}" + (f" (in `{quoted}`)" if quoted else "")

    return "\n".join(["The editor reports:", *map(describe, diagnostics)]) if diagnostics else ""


def placeholders(code: Sequence[str]) -> str:
    has_any = any("__SECRET_" in line for line in code)
    return "Leave each __SECRET placeholder exactly as it is." if has_any else ""

"""What the user wants, told from their words without asking a model."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from tacit_ls.errors import TacitError
from tacit_ls.syntax.languages import Language


class Intent(StrEnum):
    EDIT = "edit"
    FIX = "fix"
    DOCUMENT = "document"
    TYPES = "types"
    SIMPLIFY = "simplify"
    GENERATE = "generate"
    TEST = "test"
    EXPLAIN = "explain"
    COMMIT = "commit"
    ANSWER = "answer"
    REMEMBER = "remember"
    AGENT = "agent"
    PARALLEL = "parallel"
    ROLLBACK = "rollback"
    UNCLEAR = "unclear"
    """Answered like a question. If the answer rewrites the Target, that is suggested too."""

    @property
    def changes_code(self) -> bool:
        """In one place, with one request to the model."""
        return self in (
            *(Intent.EDIT, Intent.FIX, Intent.DOCUMENT, Intent.TYPES),
            *(Intent.SIMPLIFY, Intent.GENERATE, Intent.TEST),
        )


@dataclass(frozen=True)
class Wish:
    intent: Intent
    words: str
    is_command: bool = False


COMMANDS = {
    "explain": (Intent.EXPLAIN, "Explain the code"),
    "fix": (Intent.FIX, "Fix a problem in the code"),
    "test": (Intent.TEST, "Write tests for the code"),
    "doc": (Intent.DOCUMENT, "Document the code"),
    "edit": (Intent.EDIT, "Change the code"),
    "commit": (Intent.COMMIT, "Describe the staged diff"),
    "remember": (Intent.REMEMBER, "Keep a note for this repository"),
    "agent": (Intent.AGENT, "Carry out a task with tools"),
    "task": (Intent.PARALLEL, "Start a task in the background"),
    "rollback": (Intent.ROLLBACK, "Take back the agent's last turn"),
}
_ALIASES = {"tests": "test", "docs": "doc", "document": "doc"}

_POLITE = re.compile(
    r"(?:(?:please|now|also|then|and|ok(?:ay)?|just|hey|thanks|great|no|yes|actually)[,.!]?\s+"
    r"|(?:can|could|would|will) you\s+"
    r"|i(?:'d| would)? (?:like|want|need)(?: you)? to\s+|let'?s\s+)*"
)
_QUESTION = re.compile(
    r"(?:what|why|how|when|where|which|who|is|are|does|do|did|should|would|could|can"
    r"|was|has|explain|describe|tell|show|list|summari[sz]e|review|compare|walk|help me see)\b"
)
_ORDER = re.compile(
    r"(?:add|annotate|cache|catch|change|clean|convert|correct|delete|document|drop|extract"
    r"|fix|format|generate|handle|implement|improve|inline|insert|log|make|merge|modify|move"
    r"|optimi[sz]e|port|raise|refactor|remove|rename|reorder|replace|return|rewrite|set"
    r"|simplify|sort|speed|split|support|swap|switch|throw|translate|turn|update|use|validate"
    r"|wrap|write)\b"
    r"(?! (?:me|sense|sure i)\b)"
)
_THING = (
    r"(?: (?:to|for|on|of))?(?: (?:this|it|these|the|that|my))?(?: [\w.`()]+)?"
    r"(?: (?:function|method|class|code|file)s?)?[.!?]?"
)
_ONLY_DOCUMENT = re.compile(
    r"(?:document|(?:add|write|generate)(?: an?| the| some)?(?: [\w-]+){0,2}?"
    rf" (?:doc ?strings?|doc ?comments?|documentation|docs|[jt]sdoc|javadoc)"
    rf"(?: comments?)?){_THING}"
)
_TESTS = re.compile(
    r"(?:add|write|generate|create)(?: [\w-]+){0,3}? tests?(?: cases?)?(?: for\b|[.!?]?$)"
)

_NEEDS_TOOLS = re.compile(
    r"\b(?:re-?)?run(?: \w+){0,2} (?:tests?|test suite|lint(?:er)?|build|pytest)\b"
    r"|(?:\b(?:and|then)|,) (?:also )?(?:fix|update|adjust|adapt)(?: \w+){0,2} "
    r"(?:tests?|callers?|usages?|imports|references|call ?sites)\b"
    r"|\b(?:fix (?:the|all|any)(?: \w+)? failing tests?|tests? (?:all )?(?:pass(?:es)?|green))\b"
    r"|\b(?:everywhere|(?:project|repo)[- ]wide)\b(?! in (?:this|the) (?:file|function|class))"
    r"|\b(?:all|every|each|other)(?: of)?(?: the| its)? (?:files?|modules?|callers?|call ?sites?)\b"
    r"|\b(?:across|throughout|in) the (?:whole |entire )?(?:project|repo(?:sitory)?|code ?base)\b"
    r"|\b(?:into|to|create|add) (?:a |its )?(?:new|own|separate) (?:file|module|package)\b"
    r"|^(?:delete|move|rename) (?:the |this )?(?:file|folder|directory)\b"
)
_STARTS_A_TASK = re.compile(r"(?:run|rerun|create|get|migrate|upgrade|find and|go through)\b")


def needs_tools(message: str) -> bool:
    """Whether it orders what no single edit can do: many files, or running something."""
    plain = _plain(message[:2000])
    is_an_order = _ORDER.match(plain) or _STARTS_A_TASK.match(plain)
    return bool(is_an_order and _NEEDS_TOOLS.search(plain))


def slash_command(message: str) -> tuple[str, str] | None:
    """Its name, and the words after it."""
    command = re.fullmatch(r"/([A-Za-z][\w-]*)(?:\s+(.*))?", message.strip(), re.DOTALL)
    return (command[1].lower(), command[2] or "") if command else None


def read_message(message: str, others: Iterable[str] = ()) -> Wish:
    """A chat message, which may start with a slash command. `others` are the user's own."""
    message = message.strip()
    if command := slash_command(message):
        name = _ALIASES.get(command[0], command[0])
        if name not in COMMANDS:
            known = ", ".join(f"/{each}" for each in (*COMMANDS, *others))
            raise TacitError("unknown_command", f"There is no /{command[0]}. Chat knows {known}.")
        return Wish(COMMANDS[name][0], command[1], is_command=True)
    if note := re.match(
        r"(?i)(?:please )?remember(?: this)?(?:\s*[:：]| that\b(?!.*\?$))\s*", message
    ):
        return Wish(Intent.REMEMBER, message[note.end() :])
    plain = _plain(message)
    if _TESTS.match(plain):
        return Wish(Intent.TEST, message)
    if _ORDER.match(plain):
        return Wish(read_instruction(message), message)
    is_question = _QUESTION.match(plain) or plain.endswith(("?", "？"))
    return Wish(Intent.ANSWER if is_question else Intent.UNCLEAR, message)


def is_question(instruction: str) -> bool:
    """Stricter than chat: "should return None" and "do not log" are instructions."""
    plain = _plain(instruction)
    return not _ORDER.match(plain) and (plain.endswith(("?", "？")) or plain.startswith("explain"))


def read_instruction(instruction: str) -> Intent:
    """An instruction that asks for documentation and nothing else may change nothing else."""
    return Intent.DOCUMENT if _ONLY_DOCUMENT.fullmatch(_plain(instruction)) else Intent.EDIT


def usual_words(intent: Intent, language: Language | None) -> str:
    """The instruction for an action that the user chose without typing one."""
    doc_style = language.doc_style if language else "a comment"
    return {
        Intent.FIX: "Fix the problem in this code.",
        Intent.DOCUMENT: f"Add {doc_style} that says what this does. Do not change the code.",
        Intent.TYPES: "Add type annotations for the parameters and the return value.",
        Intent.SIMPLIFY: "Simplify this code without changing what it does.",
        Intent.GENERATE: "Write the code that belongs here.",
        Intent.TEST: "Write tests for this code.",
        Intent.EXPLAIN: "Explain what this code does.",
    }.get(intent, "")


def _plain(message: str) -> str:
    lowered = " ".join(message.lower().split())
    return _POLITE.sub("", lowered, count=1)

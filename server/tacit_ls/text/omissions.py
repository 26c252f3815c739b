"""Recognising a line by which a model says that it has left code out."""

import re

COMMENT = re.compile(
    r"\s*(?:#(?![!\[]|include|define|if|endif|else|pragma)|//|\{?/\*|\*(?: |/|$)|--|<!--|;|%|\(\*)"
)
_DOTS = re.compile(r"\s*(?:\"\"\"|[(\[<])?\s*(?:\.{3,}|…|⋮)")
CODE = (
    r"(?:code|function|method|class|file|module|implementation|logic|body|field|case|import|line)"
)
SAYS_OMITTED = re.compile(
    rf"""^\W*(?:\.\.\.|…)
    | ^\W*(?:unchanged|same|no[ ]changes?|snip|etc|(?:the[ ])?rest(?:[ ]\w+)?)\W*$
    | \brest[ ]of[ ](?:the[ ]|your[ ]|this[ ])?{CODE}
    | \b(?:existing|remaining|other|previous|original)[ ](?:\w+[ ])?{CODE}(?:e?s)?
        \W*(?:$|here|go|remain|stay|unchanged|as[ ])
    | \b{CODE}s?[ ](?:\w+[ ])?(?:unchanged|(?:goes[ ])?here)
    | \b(?:omitted|elided|as[ ](?:before|above|it[ ]was)|for[ ]brevity)
    | \b(?:stays?|remains?)[ ](?:the[ ]same|as[ ]is)
    | 省略 | 其[余他].{{0,8}}不变 | 保持不变 | 変更なし | без[ ]изменений
    | sin[ ]cambios | inchangé | unverändert""",
    re.VERBOSE | re.IGNORECASE,
)
HINTS_AT_OMISSION = re.compile(
    r"(?i)\.\.\.|…|\b(?:same|unchanged|untouched|existing|rest|remaining|keep|kept|etc|here|above"
    r"|previous\w*|before|usual|continues?|so on|skipp\w+|others?|todo|rest[eo]|restlich\w*)\b"
)


def is_marker(line: str) -> bool:
    """Whether a line says in so many words that code is left out here."""
    if COMMENT.match(line):
        return len(line.split()) < 16 and SAYS_OMITTED.search(line) is not None
    dots = _DOTS.match(line)
    rest = line[dots.end() :] if dots else "code"
    # `...args` spreads, and `... print(x)` goes on with a doctest.
    return not re.search(r"\w", rest) or bool(
        dots and rest[0] == " " and HINTS_AT_OMISSION.search(rest)
    )

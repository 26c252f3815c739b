"""Telling a call that a model makes from one that it only shows, by the words around it."""

import re

REACH = 400
"""How many characters on each side can matter."""

_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s+|\n")
_CODE = re.compile(r"`[^`\n]*`")
_ANNOUNCES = re.compile(
    r"\b(?:let me(?! know)|let['’]s|let us|(?:I|we)(?:['’]ll|['’]m|['’]d like| would like| will"
    r"| am| shall| need| should| must| want| have to| can now| first| now))\b"
    r"|^\W*(?:now|next|first|then|sure|ok|okay|certainly|action|step \d+|one moment"
    r"|(?!(?:some|no|any|every)thing|during|using|string|warning)[a-z]{2,}ing)\b",
    re.I,
)
_IS_AN_EXAMPLE = re.compile(
    r"\b(?:for|as an) (?:example|instance)\s*[,:]|\be\.g\.[,:]?\W*$|^\W*(?:e\.g\.|examples?\b)"
    r"|\b(?:here(?:['’]s| is| are)|this is|below is|consider) (?:an? |some )?(?:\w+ )?"
    r"(?:example|sample)|\ban? (?:example|sample) (?:of a )?(?:tool |function )?call"
    r"|\b(?:show|give) you\b.{0,40}\b(?:how|example|looks? like)|\b(?:to|me|ll) illustrate\b"
    r"|\b(?:not|never|won['’]t|don['’]t) (?:going to )?(?:run|call|execute|send)(?:ing)? "
    r"(?:it|this|that)\W*$",
    re.I,
)
# These also occur in earnest, as in "let me see what it looks like:".
_SUPPOSES = re.compile(
    r"\blooks?(?: something)? like(?: this| so| the following)?:?$|\bwould (?:be|look):?$"
    r"|\b(?:would|could|might) (?:send|call|write|emit|reply|respond)\b.*(?<![.!])$"
    r"|\bhypothetical",
    re.I,
)
_DESCRIBES = re.compile(
    r"\b(?:examples?|samples?|format|syntax|shape|form|schema|template|payload|structure|usage"
    r"|would|such as|like (?:this|so)|you(?:['’]d| can| could| may| might| would| should)"
    r"|returns?|returned|contains?|shows?|sends?|sent|emits?|logged|earlier|previous(?:ly)?)\b",
    re.I,
)
_EXPLAINS = re.compile(
    r"\b(?:(?:just|only|is|was) an? (?:example|illustration)|(?:this|that|the above) example"
    r"|(?:is|['’]s) (?:what|how)\b.{0,60}\b(?:looks?|written|works?)"
    r"|(?:not|n['’]t) (?:going to |actually )?(?:run|call|execute|send)(?:ing)? (?:it|this|that)"
    r"(?!\w| \w))|^\W*(?:replace|substitute|where)\b",
    re.I,
)
_AWAITS = re.compile(r"\b(?:(?:this|that|it)(?: will|['’]ll| should)|once|after that|wait)\b", re.I)
_GOES_ON = re.compile(r"[ \t]*(?:[,)\]|]|[a-z])")


def is_only_shown(before: str, after: str, *, tagged: bool, follows_an_example: bool) -> bool:
    """Tags are taken at their word unless the text says otherwise. Plain JSON has to earn it."""
    lead, tail = _sentences(before)[-1], _sentences(after)[0]
    on_its_line = before.rpartition("\n")[2].strip()
    is_announced = _ANNOUNCES.search(lead) is not None
    if _IS_AN_EXAMPLE.search(lead) or on_its_line.startswith(">") or on_its_line.count("`") % 2:
        return True
    if _SUPPOSES.search(lead) and not (is_announced and _speaks_for_itself(lead)):
        return True
    if on_its_line and _GOES_ON.match(after) and not (tagged and is_announced):
        return True
    if _EXPLAINS.search(tail):
        return True
    if is_announced and not (tail and _DESCRIBES.search(lead) and not _speaks_for_itself(lead)):
        return False
    is_described = follows_an_example or _DESCRIBES.search(lead) is not None
    if tagged:
        return is_described and bool(tail) and not _looks_ahead(tail)
    is_mid_sentence = bool(on_its_line) and not on_its_line.endswith(tuple(":.!"))
    if is_described or is_mid_sentence or _GOES_ON.match(after):
        return True
    return bool(lead and tail) and not _looks_ahead(tail)


def _speaks_for_itself(sentence: str) -> bool:
    return re.search(r"\b(?:I|we|let)\b", sentence, re.I) is not None


def _looks_ahead(sentence: str) -> bool:
    is_intent = _ANNOUNCES.search(sentence) and _speaks_for_itself(sentence)
    return bool(is_intent or _AWAITS.search(sentence))


def _sentences(text: str) -> list[str]:
    # A file may be named `example.py`.
    return _SENTENCE_END.split(_CODE.sub("it", text).strip())

"""What tokens, keys and passwords look like."""

import re
from collections.abc import Iterator

from tacit_ls.privacy.clues import Clues

_ISSUED_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?P<value>
        (?:AKIA|ASIA|AGPA|AIDA|AROA)[A-Z0-9]{16}
      | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | gl(?:pat|rt|dt)-[\w-]{16,}
      | sk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,} | (?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}
      | (?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,} | AIza[\w-]{30,} | ya29\.[\w-]{20,} | GOCSPX-[\w-]{20,}
      | (?:hf|npm|gsk|r8|dop_v1|shpat|shpss)_[A-Za-z0-9]{28,} | pypi-[\w-]{40,} | hvs\.[\w-]{20,}
      | SG\.[\w-]{16,}\.[\w-]{16,} | AGE-SECRET-KEY-[A-Z0-9]{20,} | \d{8,10}:AA[\w-]{30,}
      | (?<![_-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
_ISSUERS = """
    akia asia agpa aida aroa ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- sk- k_live_
    k_test_ whsec_ xox xapp- aiza ya29. gocspx- hf_ npm_ gsk_ r8_ dop_v1_ shpat_ shpss_ pypi-
    hvs. sg. age-secret :aa eyj
"""
# Each pattern has clues, one of which is in any match. It is tried only near those.
_IN_CONTEXT = {
    _ISSUED_TOKEN: _ISSUERS,
    re.compile(r"://[^\s:/@\"']{0,200}:(?P<value>[^\s/\"']{1,200})@[\w\[$%{]"): "://",
    re.compile(
        r"\b(?i:bearer|basic|token) (?P<value>(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{12,}=*)"
    ): "bearer basic token",
    re.compile(
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<value>[\w/-]{16,})"
    ): "hooks",
    # In a connection string, a query or a command line.
    re.compile(
        r"(?:[;?&\"']|--|\w=\S{1,80} )(?i:password|pwd|accountkey|(?:api|access)[_-]?(?:key|token)"
        r"|token|(?:client_)?secret)=(?P<value>[^\s,;&\"'{$%(]{4,})(?=[;&\"']|\s+(?:-|\w+=))"
    ): "password= pwd= key= token= secret=",
    re.compile(
        r"(?:\b[A-Z_]*(?:PASSWORD|PASSWD|_PASS|SECRET|TOKEN|API_KEY)(?:=|:-)|--password[= ]"
        r"|\bcurl .{0,200}?(?:-u|--user) [\"']?\w+:|\bmysql\w* .{0,200}? -p)"
        r"(?P<value>[^\s\"'`$({<,;-][^\s\"'`(){},;]{3,})(?![^\s\"'};])"
    ): "password passwd _pass secret token api_key curl mysql",
    re.compile(
        r"(?i:auth)\w*\s*[=(]+\s*[\"'][^\"'\n]*[\"'],\s*[\"'](?P<value>[^\"'\n]{4,})[\"']\)"
    ): "auth",
    # A name and a value that are two fields, as in Kubernetes and .NET.
    re.compile(
        r"\b(?:name|key)[=:] ?[\"']?[\w.]*(?i:password|secret|token|api_?key)[\"']?\s{1,40}"
        r"value[=:] ?[\"']?(?P<value>[^\s\"']{4,})"
    ): "password secret token apikey api_key",
    re.compile(
        r"<(?i:password|secret|token|api_?key)>(?P<value>[^<\n]{4,200})</"
    ): "password> secret> token> key>",
    re.compile(
        r"\b(?i:password|passphrase|token|key) is [\"'`]?(?P<value>(?=\S*\d)[^\s\"'`,]{6,})"
    ): "password passphrase token key",
    re.compile(
        r"\b(?i:identified by|with password) '(?P<value>[^'\n]{4,})'"
    ): "identified password",
}

_NAME_CLUES = "pass pwd secret token credential auth key"
_SECRET_NAME = r"""(?P<name>(?:
    pass(?:word|wd|phrase)? | pwd | secret | token | credentials? | authorization | auth
  | (?:api|access|private|secret|signing|encryption|auth|license|master|account|app)[_-]?key
  | (?<=_)key(?![a-z])
)[\w-]{0,30})"""
_QUOTED = re.compile(
    _SECRET_NAME
    + r"""["'`\]]{0,2} (?:[ \t]*:[ \t]*[\w&'<>\[\].?| ]{1,30}? | [ ]string | \[\d*\])?
    [ \t]* (?P<sign>:= | => | [=!]==? | [=:,(] | [ ]) \s{0,40} (?:\(\s{0,40})? [bru@]?
    (?P<quote>["'`])(?:(?P=quote){2})?
    (?P<value>(?:\\.|(?!(?P=quote))[^\\\n]){4,4000}) (?P=quote)""",
    re.VERBOSE | re.IGNORECASE,
)
# As in shell scripts, YAML and INI files.
_UNQUOTED = re.compile(
    r"^[ \t+#-]*(?:(?:export|ENV|ARG|set)[ ])?[\w.-]{0,60}?"
    + _SECRET_NAME
    + r"[ \t]*[=:][ \t]*(?P<value>[^\s\"'`$({\[<|>][^\s()\[\]]{3,}?)(?:[ \t]+\#.*)?[ \t]*(?=\r|$)",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.{0,20000}?)(?:-----END|\Z)", re.DOTALL
)
_KEY_LINE = re.compile(r"(?:\\[nr])*([A-Za-z0-9+/]{16,}=*|[A-Za-z0-9+/]{2,}=+)")

_PASSWORD_NAME = re.compile(r"(?i)(?:pass(?:word|wd|phrase)?|pwd|secret|.+key)(?:_?(?:key|\d+))?")
_ABOUT_A_SECRET = re.compile(
    r"(?i)^auth(?:or(?!ization)|entic)|^tokeniz|^pass(?!word|wd|phrase)[a-z]"
    r"|(?:url|uri|path|file|dir|name|type|field|label|header|prompt|env|regex|pattern|endpoint)$"
)
_GIVES_A_VALUE = re.compile(r"(?:\b(?:set|with)_?|(?i:env\w*(?:\.\w+)?|getProperty)\([\"'][\w.]*)$")
_NOT_A_VALUE = re.compile(
    r"\$\{.*|\$\w+|\{.*\}|%.*[%s]|<.*>|(.)\1+|.*__SECRET_\d+__.*"
    r"|(?i:pass(?:word|wd)?|secret|token|none|null|true|false|string|required)"
)


def values_in(text: str, *, is_code: bool) -> Iterator[tuple[int, int]]:
    """Offsets of each secret but a private key's body. They may overlap."""
    return (match.span("value") for match in _matches(text, is_code))


def key_lines(text: str) -> list[tuple[int, int]]:
    """Offsets of each line in the body of a private key."""
    keys = _PRIVATE_KEY.finditer(text)
    return [line.span(1) for key in keys for line in _KEY_LINE.finditer(text, *key.span(1))]


def _matches(text: str, is_code: bool) -> Iterator[re.Match[str]]:
    near = Clues(text).matches
    for pattern, clues in _IN_CONTEXT.items():
        yield from (m for m in near(pattern, clues) if not _NOT_A_VALUE.fullmatch(m["value"]))
    for match in near(_QUOTED, _NAME_CLUES):
        # After a comma or a space the string may be the next item, not this name's value.
        is_given = _GIVES_A_VALUE.search(text, max(match.start() - 40, 0), match.start())
        if _is_secret(match, surely_its_value=match["sign"] not in ",( " or bool(is_given)):
            yield match
    for match in near(_UNQUOTED, _NAME_CLUES):
        is_a_name = re.fullmatch(r"[A-Za-z_]*[_.][\w.]*|[A-Za-z]+|.*[,;:]", match["value"])
        if not (is_code and is_a_name) and _is_secret(match, surely_its_value=True):
            yield match


def _is_secret(match: re.Match[str], *, surely_its_value: bool) -> bool:
    name, value = match["name"], match["value"]
    is_the_shells = name in ("PWD", "OLDPWD") and value.startswith("/")
    if is_the_shells or _ABOUT_A_SECRET.search(name) or _NOT_A_VALUE.fullmatch(value):
        return False
    if surely_its_value and _PASSWORD_NAME.fullmatch(name):
        return not re.search(r"[:?]\s*$|^\s|(?i:password)\s|\s(?i:password)", value)
    if re.search(r"\s|://|[{}]", value):
        return False
    has_digits = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    if name.lower().startswith("key"):  # Most keys are a dictionary's or a cache's.
        return has_digits and len(value) >= 16
    is_wordless = len(value) >= 20 or value not in (value.lower(), value.upper(), value.title())
    return len(value) >= 8 and (has_digits or (surely_its_value and is_wordless))

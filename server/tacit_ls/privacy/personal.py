"""Taking secrets and personal data out of text that other people will see."""

import ipaddress
import re
from collections.abc import Callable

from tacit_ls.privacy.mask import PLACEHOLDER, Mask


def _an_address(match: re.Match[str]) -> str:
    found = match[0]
    try:
        address = ipaddress.ip_address(found)
    except ValueError:
        return found
    # `abc::def` is a path in Rust, and `1::2` a slice in Python.
    is_code = address.version == 6 and not re.search(r"(?i)(?=[a-f]*\d)[\da-f]{4}", found)
    is_nobodys = address.is_loopback or address.is_unspecified or found.startswith("255.")
    return found if is_code or is_nobodys else "[address]"


def _a_card(match: re.Match[str]) -> str:
    """Only a number that passes Luhn's check is one."""
    digits = [int(each) for each in reversed(match[0]) if each.isdecimal()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * each, 10)) for each in digits[1::2])
    return match[0] if total % 10 else "[card]"


def _a_phone(match: re.Match[str]) -> str:
    return "[phone]" if 9 <= sum(map(str.isdecimal, match[0])) <= 15 else match[0]


# Each pattern with what takes a match's place, or with a function that checks the match first.
_KINDS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"(?<![\w.%+-])(?!git@)[\w.%+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,}\b", "[email]"),
    (r"(?:\b[A-Za-z]:|/mnt/[a-z])[\\/]{1,2}[Uu]sers[\\/]{1,2}(?:\w+ \w+(?=[\\/])|[\w.-]+)", "~"),
    (r"(?<![\w.~)}\]])(?:/var|/usr|/export)?/(?:home|Users)/[\w.-]*\w", "~"),
    (r"(?<![\w:-])(?:[\dA-Fa-f]{2}[:-]){5}[\dA-Fa-f]{2}(?![\w:-])", "[address]"),
    (r"(?<![\w.])(?<![=~<>]=)\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)", _an_address),
    (r"(?<![\w:])(?:[\dA-Fa-f]{0,4}:){2,7}[\dA-Fa-f]{0,4}(?![\w:])", _an_address),
    (r"\b[A-Z]{2}\d{2}(?: ?[A-Z\d]{4})(?: ?\d{4}){2,6}(?: ?\d{1,3})?\b", "[account]"),
    (r"(?<![\w.-])[3-6]\d{3}(?:[ -]?\d){11,12}(?![\w-])", _a_card),
    (r"(?<![\w-])\d{3}-\d{2}-\d{4}(?![\w-])", "[number]"),
    (r"(?<![\w)\]+])\+[1-9](?:[ .()-]{0,2}\d){8,14}(?!\w)", _a_phone),
    (r"(?<![\w.-])(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[.-]\d{4}(?![\w-])", _a_phone),
    (r"(?<![\w.-])(?:\(\d{3}\) ?|[2-9]\d{2} )\d{3} \d{4}(?![\w-])", _a_phone),
    (r"(?<![\w.:-])0[1-9]\d{0,3}(?:[ -]\d{3,8}){1,2}(?![\w:-])", _a_phone),
    (r"(?<![\w.:-])0[1-9](?:[ .]\d{2}){4}(?![\w:-])", _a_phone),
)


def strip(text: str, mask: Mask, *, is_code: bool = True) -> str:
    """For good: nothing here can be put back. Stripping it again changes nothing."""
    if not is_code:
        mask.study(text, is_code=False)
    text = PLACEHOLDER.sub("[secret]", mask.hide(text))
    for pattern, instead in _KINDS:
        text = re.sub(pattern, instead, text)
    return text.replace("\0", "").encode("utf-8", "replace").decode()

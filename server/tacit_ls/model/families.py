"""The model families that fill in the middle, and the special tokens of each."""

import re
from dataclasses import dataclass
from functools import cached_property

from tacit_ls.settings.schema import FamilyName

# Servers look for special tokens anywhere in a prompt. With this in it, one is only text.
_BREAK = "\u200b"
# No code holds these by chance, so they are taken for tokens whichever model writes them.
_ANY_FAMILYS = r"<\|\w{2,30}\|>|<｜[\w▁]{2,30}｜>|<fim[_-]\w{2,10}>|<(?:file_sep|repo_name|EOT)>"


@dataclass(frozen=True)
class Family:
    name: FamilyName
    models: str
    """A pattern for their names."""
    template: str
    stops: tuple[str, ...]
    """vLLM takes four at most."""
    own_tokens: str = ""

    @property
    def is_suffix_first(self) -> bool:
        return self.template.index("{suffix}") < self.template.index("{prefix}")

    def prompt(self, prefix: str, suffix: str) -> str:
        return self.template.format(prefix=prefix, suffix=suffix)

    def as_text(self, code: str) -> str:
        """So that code about models, say, cannot end its own prompt."""
        return self._tokens.sub(lambda token: token[0][0] + _BREAK + token[0][1:], code)

    def read(self, reply: str) -> tuple[str, bool]:
        """The code up to a token that the server let through, and whether there was one."""
        # CodeLlama's last token is spelled with a space in front.
        code, *rest = self._tokens.split(reply.replace(" <EOT>", "<EOT>"), maxsplit=1)
        return re.sub(rf"(?<=[<\[]){_BREAK}", "", code), bool(rest)

    @cached_property
    def _tokens(self) -> re.Pattern[str]:
        return re.compile("|".join(filter(None, [_ANY_FAMILYS, self.own_tokens])))


FAMILIES = (
    Family(
        "qwen",
        r"qwen.*coder|qwen[-_ ]?(?:2[._]5|3)",
        "<|fim_prefix|>{prefix}<|fim_suffix|>{suffix}<|fim_middle|>",
        ("<|endoftext|>", "<|fim_pad|>", "<|file_sep|>", "<|im_end|>"),
    ),
    Family(
        "starcoder",
        r"star[-_ ]?coder|stable[-_ ]?code",
        "<fim_prefix>{prefix}<fim_suffix>{suffix}<fim_middle>",
        ("<|endoftext|>", "<file_sep>", "<fim_prefix>", "<fim_suffix>"),
        r"<(?:filename|reponame|gh_stars)>",
    ),
    Family(
        "deepseek",
        r"deepseek.*coder|deepseek[-_ ]?v(?:2[._]5|3)",
        "<｜fim▁begin｜>{prefix}<｜fim▁hole｜>{suffix}<｜fim▁end｜>",
        ("<｜end▁of▁sentence｜>", "<|EOT|>", "<｜fim▁begin｜>", "<｜fim▁hole｜>"),
    ),
    Family(
        "codellama",
        r"code[-_ ]?llama",
        "<PRE> {prefix} <SUF>{suffix} <MID>",
        (" <EOT>", "<EOT>", "<PRE>", "<SUF>"),
        r"<(?:PRE|SUF|MID|/?s)>",
    ),
    Family(
        "codestral",
        r"codestral",
        "[SUFFIX]{suffix}[PREFIX]{prefix}",
        ("</s>", "[PREFIX]", "[SUFFIX]", "[MIDDLE]"),
        r"\[(?:PREFIX|SUFFIX|MIDDLE|/?INST)\]|</?s>",
    ),
)
# These carry a family's name, and were not trained to fill in.
_CANNOT = re.compile(
    r"embed|rerank|distill|[-_.\d](?:vl|math|omni|audio|guard)\b|mamba"
    r"|llama[-_:](?:34|70)b|llama.*python"
)


def family_named(name: FamilyName) -> Family:
    return next(family for family in FAMILIES if family.name == name)


def family_of(*names: str) -> Family | None:
    """Goes by the first of a model's names that belongs to any family."""
    for name in (each.lower() for each in names):
        # Only the end of a path names the model: `/data/embeddings/x` says nothing of `x`.
        own = name.partition("/snapshots/")[0].rstrip("/").rpartition("/")[2]
        for part in (own, name):
            if family := next((each for each in FAMILIES if re.search(each.models, part)), None):
                return None if _CANNOT.search(part) else family
    return None

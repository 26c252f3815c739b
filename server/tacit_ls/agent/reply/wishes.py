"""What an instruction asks for that would otherwise look like a model's slip."""

import re

# Fixing `remove_vowels` or `mergeSort` asks for nothing to go.
_NAME = re.compile(r"\b[a-z]+(?:_|[A-Z])\w+", re.ASCII)


def _says(instruction: str, pattern: str) -> bool:
    return re.search(rf"\b(?:{pattern})", instruction, re.IGNORECASE) is not None


def wants_removal(instruction: str) -> bool:
    return _says(
        _NAME.sub("", instruction),
        r"remov|delet|drop\b|erase|strip\b|get rid|inlin|merg|combin|dedup|comment (?:\w+ ){0,3}out"
        r"|stub|lösch|entfern|supprim|elimin|borra|удал|\w*(?:删|移除|去掉|削除|삭제)",
    )


def wants_fewer_definitions(instruction: str) -> bool:
    return _says(instruction, r"inlin|merg|combin|dedup|duplicat|unused|dead|helper")


def wants_less(instruction: str) -> bool:
    return _says(
        instruction,
        r"simpl|short|concise|condens|one.?lin|rewrite|refactor|summar|only|comprehension",
    )


def wants_another_block(instruction: str) -> bool:
    return _says(instruction, r"(?:after|outside|out of|inside|into) the \w+|top.level")


def wants_layout(instruction: str) -> bool:
    return _says(
        instruction, r"(?:re|de|un|out)?-?(?:in)?dent|tabs?\b|taberror|\w+ spaces|to spaces"
    )


def wants_example(instruction: str) -> bool:
    return _says(instruction, r"example|usage|demo|main\b|call (?:it|this)|entry point|test")


def wants_import(instruction: str) -> bool:
    return _says(instruction, r"import")

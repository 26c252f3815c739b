"""Showing text that the user is to approve."""


def visible(text: str) -> str:
    """On one line, with nothing that could hide or reorder what the user is to judge."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)

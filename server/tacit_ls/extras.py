"""The optional parts of an install."""

from importlib.util import find_spec

from tacit_ls.errors import TacitError


def require_extra(extra: str, *modules: str, who: str = "This") -> None:
    """`modules` are those of the extra that are about to be imported."""
    if not all(map(find_spec, modules)):
        raise TacitError(
            "not_installed",
            f"{who} needs the extra `{extra}`. In Tacit's checkout, run: pip install '.[{extra}]'",
        )

"""How slow work tells whoever is waiting for it what is going on."""

from collections.abc import Callable
from dataclasses import dataclass


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Listener:
    text: Callable[[str], None] = _ignore
    """The next piece of the model's reply."""
    progress: Callable[[str, float | None], None] = _ignore
    """What is being waited for, and how much of it is done (0 to 1) where that is known."""
    notice: Callable[[str], None] = _ignore
    """Something the user must see even if they watch no progress bar, such as a download."""
    begun: Callable[[], None] = _ignore
    """The request has been found sound, and what follows may take long."""

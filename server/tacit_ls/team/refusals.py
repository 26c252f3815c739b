"""An error that says when to come back."""

import math

from tacit_ls.errors import TacitError


class Busy(TacitError):
    def __init__(self, code: str, message: str, seconds: float) -> None:
        super().__init__(code, message)
        self.retry_after = max(math.ceil(seconds), 1)

"""Asked to remove something from a whole file, a model may send only the function that changes."""

import pytest

from tests.support.reading import edited, fence

OPENING = "import math\n\nSCALE = 2\n\n\n"
NOISY = "def area(r):\n    print(r)\n    return math.pi * r * SCALE\n"
QUIET = NOISY.replace("    print(r)\n", "")
OTHER = "\n\ndef side(n):\n    return n\n"


@pytest.mark.parametrize("rest", ["", OTHER])
def test_what_the_reply_leaves_unsaid_stays(rest):
    after = edited("a.py", OPENING + NOISY + rest, fence(QUIET), "Remove the print.")

    assert after == OPENING + QUIET + rest


@pytest.mark.parametrize(
    ("area", "instruction"),
    [
        (NOISY, "Remove the last function."),
        (QUIET, "Delete side and the print."),
        (QUIET, "Remove the dead code."),
    ],
)
def test_a_definition_goes_when_that_was_the_point(area, instruction):
    assert edited("a.py", OPENING + NOISY + OTHER, fence(area), instruction) == OPENING + area


def test_an_opening_goes_once_nothing_needs_it():
    alone = "def area(r):\n    return 3.14 * r * 2\n"

    assert edited("a.py", OPENING + NOISY, fence(alone), "Inline the constants.") == alone

"""How many cases a property test tries: a few seeded ones, or under `make fuzz` many fresh ones."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as some

IS_LONG = os.environ.get("HYPOTHESIS_PROFILE") == "long"


def cases(quick, long, **more):
    count = round(long * float(os.environ.get("FUZZ_TIMES", 1))) if IS_LONG else quick
    return settings(max_examples=max(count, 1), suppress_health_check=list(HealthCheck), **more)


@some.composite
def damaged(draw, texts, scraps):
    """With a few stretches cut out, doubled, or replaced by a scrap."""
    text = draw(texts)
    for _ in range(draw(some.integers(0, 4))):
        start = draw(some.integers(0, len(text)))
        end = start + draw(some.sampled_from([0, 0, 1, 4, 20, len(text)]))
        new = draw(some.sampled_from(["", text[start:end] * 2]) | some.sampled_from(scraps))
        text = text[:start] + new + text[end:]
    return text

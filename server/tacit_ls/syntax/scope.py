"""How much of a file goes with some of its lines, for them to parse and be understood."""

from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span


def scope_of(source: Source, span: Span, most_around: int = 150) -> Span:
    """The whole file if it is short, or else the largest statement around `span` that is."""
    candidates = [Span(0, len(source.lines))]
    if len(source.lines) - len(span) > most_around:
        outline = source.outline
        last = max(span.end - 1, span.start)
        firsts, lasts = outline.statements_at(span.start), outline.statements_at(last)
        candidates = [
            Span(min(one.start, span.start), max(other.end, span.end))
            for one, other in zip(reversed(firsts), reversed(lasts), strict=False)
        ]
    fitting = (each for each in candidates if len(each) - len(span) <= most_around)
    return next(fitting, span)

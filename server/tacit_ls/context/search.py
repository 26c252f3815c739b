"""Finding the code that a question is about, by its words."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tacit_ls.context.index.catalog import Catalog, File
from tacit_ls.context.passages import Passage
from tacit_ls.context.test_layout import is_test_file
from tacit_ls.text.document import Span, split_lines
from tacit_ls.text.terms import parts, terms

_MOST_WORDS = 10
_FILES_READ = 16
_PIECE_LINES = 40
_MOST_HITS = 8
_SHOWN_LINES = 30
# A piece must have this much of what the question's words weigh.
_LEAST_SHARE = 0.35
_FILLER = frozenset(
    """about after all and any are can code codebase could did does done explain file files find for
    from function has have here how implemented into its like look mean not our please project repo
    repository should show tell than that the their them then there these they this those use used
    uses was were what when where which who why will with work works would you your
    """.split()  # noqa: SIM905
)
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ings?|ie[sd]|e[sdr]?|ers|[sy])$")


@dataclass(frozen=True)
class Hit:
    file: File
    span: Span
    line: int
    """The one that matches best."""

    def passage(self, why: str) -> Passage:
        span = self.span
        heads = [each.start for each in self.file.facts.around(self.line)]
        nearest = sorted(span, key=lambda line: abs(line - self.line - 2))[:_SHOWN_LINES]
        return Passage(self.file.name, self.file.document, why, [*heads, self.line], nearest)


def search(catalog: Catalog, question: str) -> list[Hit]:
    """The index tells which files have the words, and only the best of those are read."""
    words = [*dict.fromkeys(each for each in parts(question) if each not in _FILLER)][:_MOST_WORDS]
    weights, scores = _weigh(catalog, words)
    is_about_tests = "test" in weights

    def damping(name: str) -> float:
        return 0.6 if is_test_file(name) and not is_about_tests else 1

    likely = sorted(scores, key=lambda name: (-scores[name], name))[: 6 * _FILES_READ]
    # A long file has many words by chance.
    likely.sort(
        key=lambda name: -scores[name] * damping(name) / math.log(200 + _size(catalog, name))
    )
    files = filter(None, map(catalog.file, likely[:_FILES_READ]))
    scored = [
        (score * damping(hit.file.name), hit)
        for file in files
        for score, hit in _hits(file, weights)
    ]
    scored.sort(key=lambda each: -each[0])
    return [hit for score, hit in scored[:_MOST_HITS] if score >= scored[0][0] / 2]


def pieces(file: File) -> list[Span]:
    """The whole file, cut at each definition and where one runs long."""
    starts = sorted({0, *(each.start for each in file.facts.symbols if each.role != "value")})
    cuts = [
        line
        for start, end in zip(starts, [*starts[1:], len(file.lines)], strict=True)
        for line in range(start, end, _PIECE_LINES)
    ]
    return [Span(*each) for each in zip(cuts, [*cuts[1:], len(file.lines)], strict=False)]


def blend(*rankings: Sequence[Hit]) -> list[Hit]:
    """By reciprocal rank, which needs no common scale."""
    scores: dict[tuple[str, Span], float] = {}
    hits: dict[tuple[str, Span], Hit] = {}
    for ranking in rankings:
        for rank, hit in enumerate(ranking):
            key = hit.file.name, hit.span
            scores[key] = scores.get(key, 0) + 1 / (3 + rank)
            hits.setdefault(key, hit)
    return [hits[key] for key in sorted(scores, key=lambda key: -scores[key])][:_MOST_HITS]


def _weigh(catalog: Catalog, words: Sequence[str]) -> tuple[dict[str, float], Counter[str]]:
    """The weight of each word's stem, which is more if it is rare, and each file's score."""
    records = catalog.index.records
    weights, scores = dict[str, float](), Counter[str]()
    for word in words:
        [term], stem = terms(word), _stem(word)
        holders = {name for each in {term, stem[: len(term)]} for name in catalog.mentioning(each)}
        if not holders:
            continue
        weight = weights[stem] = math.log(1.5 + len(records) / len(holders))
        for name in holders:
            boost = 1.0
            if name in records and stem in records[name].defined.lower():
                boost += 0.6
            if stem in name.lower():
                boost += 1
            scores[name] += round(100 * weight * boost)
    return weights, scores


def _hits(file: File, weights: dict[str, float]) -> Iterator[tuple[float, Hit]]:
    lowered, path = split_lines(file.document.text.lower()), file.name.lower()

    def weight_of(line: str) -> float:
        return sum(weight for stem, weight in weights.items() if stem in line)

    for span in pieces(file):
        lines = span.of(lowered)
        text = "\n".join(lines)
        counts = {stem: count for stem in weights if (count := text.count(stem))}
        known = sum(weight for stem, weight in weights.items() if stem in counts or stem in path)
        if not counts or known < _LEAST_SHARE * sum(weights.values()):
            continue
        score, length = known, 0.5 + len(text) / 2000
        for stem, count in counts.items():
            is_in_the_head = stem in lines[0]
            score += weights[stem] * (count / (count + length) + is_in_the_head)
        best = max(lines, key=weight_of)
        yield score, Hit(file, span, span.start + lines.index(best))


def _stem(word: str) -> str:
    return _ENDING.sub("", word)


def _size(catalog: Catalog, name: str) -> int:
    record = catalog.index.records.get(name)
    return record.size if record else 0

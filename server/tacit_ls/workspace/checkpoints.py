"""What one turn did to the files, in a form that can be taken back or done again. It blocks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tacit_ls.errors import TacitError
from tacit_ls.text.document import Document
from tacit_ls.text.edits import apply_edits
from tacit_ls.text.merge import taken_back
from tacit_ls.workspace.stage import Stage, Staged


@dataclass(frozen=True)
class Checkpoint:
    texts: Mapping[str, tuple[str | None, str | None]]
    """Each file before the turn and after it. None where there was none."""
    moves: Sequence[tuple[str, str]] = ()

    @classmethod
    def between(cls, start: Mapping[str, Staged], end: Mapping[str, Staged]) -> "Checkpoint":
        def before(name: str) -> str | None:
            if name in start:
                return start[name].text
            base = None if end[name].moved_from else end[name].base
            return base.document.text if base else None

        texts = {name: (before(name), each.text) for name, each in end.items()}
        texts = {name: pair for name, pair in texts.items() if pair[0] != pair[1]}
        moves = [(each.moved_from, name) for name, each in end.items() if each.moved_from]
        return cls(texts, [(old, new) for old, new in moves if old in texts and new in texts])

    def do_again(self, stage: Stage) -> list[str]:
        """Returns the files in which that would overwrite a later change, and so was not done."""
        return [*_turn(stage, {**self.texts}, self.moves)]

    def take_back(self, stage: Stage) -> list[str]:
        texts = {name: (new, old) for name, (old, new) in self.texts.items()}
        return [*_turn(stage, texts, [(new, old) for old, new in self.moves])]


def _turn(
    stage: Stage, texts: dict[str, tuple[str | None, str | None]], moves: Sequence[tuple[str, str]]
) -> Iterator[str]:
    for source, target in moves:
        with suppress(TacitError):  # Then each of the two names is dealt with by itself.
            stage.move(stage.name(source), stage.name(target))
            texts[target] = texts.pop(source)[0], texts[target][1]
    for name, (old, new) in texts.items():
        try:
            now = stage.read(stage.name(name)) if stage.exists(name) else None
            if now == new:
                continue
            text = new if now == old else _merged(old, new, now)
            if text is None:
                stage.delete(name)
            else:
                stage.write(name, text)
        except TacitError:
            yield name


def _merged(old: str | None, new: str | None, now: str | None) -> str:
    documents = [Document("", each) for each in (new, old, now) if each is not None]
    edits = taken_back(*documents) if len(documents) == 3 else None
    if edits is None or now is None:
        raise TacitError("conflict", "It has been changed since.")
    return apply_edits(now, edits)

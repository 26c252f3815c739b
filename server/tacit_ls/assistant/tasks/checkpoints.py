"""What one turn did to the files, in a form that can be taken back or done again. It blocks."""

from collections.abc import Iterator, Mapping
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

    @classmethod
    def between(cls, start: Mapping[str, Staged], end: Mapping[str, Staged]) -> "Checkpoint":
        def before(name: str) -> str | None:
            if name in start:
                return start[name].text
            base = None if end[name].moved_from else end[name].base
            return base.document.text if base else None

        texts = {name: (before(name), each.text) for name, each in end.items()}
        return cls({name: pair for name, pair in texts.items() if pair[0] != pair[1]})

    def do_again(self, stage: Stage) -> list[str]:
        """Returns the files in which that would overwrite a later change, and so was not done."""
        return [*_turn(stage, self.texts)]

    def take_back(self, stage: Stage) -> list[str]:
        return [*_turn(stage, {name: (new, old) for name, (old, new) in self.texts.items()})]


def _turn(stage: Stage, texts: Mapping[str, tuple[str | None, str | None]]) -> Iterator[str]:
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

"""What one turn did to the files, in a form that can be taken back or done again. It blocks."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tacit_ls.errors import TacitError
from tacit_ls.text.document import Document
from tacit_ls.text.edits import apply_edits
from tacit_ls.text.merge import taken_back
from tacit_ls.workspace.stage import Stage, Staged


@dataclass(frozen=True)
class Texts:
    """One file's. Each is None where there was no such file."""

    before: str | None
    after: str | None


@dataclass(frozen=True)
class Checkpoint:
    texts: Mapping[str, Texts]
    """Of each file that the turn changed."""
    moves: Sequence[tuple[str, str]] = ()
    """Each from one name to another."""

    @classmethod
    def between(cls, start: Mapping[str, Staged], end: Mapping[str, Staged]) -> "Checkpoint":
        def before(name: str) -> str | None:
            if name in start:
                return start[name].text
            base = None if end[name].moved_from else end[name].base
            return base.document.text if base else None

        texts = {
            name: Texts(before(name), each.text)
            for name, each in end.items()
            if before(name) != each.text
        }
        moves = [(each.moved_from, name) for name, each in end.items() if each.moved_from]
        return cls(texts, [(old, new) for old, new in moves if old in texts and new in texts])

    def do_again(self, stage: Stage) -> list[str]:
        """Returns the files in which that would overwrite a later change, and so was not done."""
        texts, left_alone = dict(self.texts), []
        for source, target in self.moves:
            with suppress(TacitError):  # Then each of the two names is dealt with by itself.
                stage.move(stage.name(source), stage.name(target))
                texts[target] = Texts(texts.pop(source).before, texts[target].after)
        for name, each in texts.items():
            try:
                _change(stage, name, each)
            except TacitError:
                left_alone.append(name)
        return left_alone

    def take_back(self, stage: Stage) -> list[str]:
        """Returns the files that were left alone, as `do_again` does."""
        texts = {name: Texts(each.after, each.before) for name, each in self.texts.items()}
        return Checkpoint(texts, [(new, old) for old, new in self.moves]).do_again(stage)


def _change(stage: Stage, name: str, texts: Texts) -> None:
    now = stage.read(stage.name(name)) if stage.exists(name) else None
    if now == texts.after:
        return
    text = texts.after if now == texts.before else _merged(texts, now)
    if text is None:
        stage.delete(name)
    else:
        stage.write(name, text)


def _merged(texts: Texts, now: str | None) -> str:
    if texts.before is not None and texts.after is not None and now is not None:
        edits = taken_back(Document("", texts.after), Document("", texts.before), Document("", now))
        if edits is not None:
            return apply_edits(now, edits)
    raise TacitError("conflict", "It has been changed since.")

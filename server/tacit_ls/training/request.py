"""A past request for an edit, with enough of its file to ask it again."""

from dataclasses import dataclass
from functools import cached_property

from tacit_ls.agent.intent import Intent
from tacit_ls.agent.task import Task
from tacit_ls.context.target import Target
from tacit_ls.model.messages import Message
from tacit_ls.syntax.languages import language_called
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document, Span, join_lines

Lines = tuple[str, ...]


@dataclass(frozen=True)
class Request:
    instruction: str
    path: str
    language: str
    above: Lines
    target: Lines
    below: Lines
    intent: Intent = Intent.EDIT
    prompt: tuple[Message, ...] = ()
    """As it was sent, if that is known and was about this very target."""

    @cached_property
    def task(self) -> Task:
        above, below = self._sound_surroundings()
        text = join_lines([*above, *self.target, *below])
        source = Source(Document("", text, language_id=self.language), self.path)
        span = Span(len(above), len(above) + len(self.target))
        return Task(source, Target(span), self.intent, self.instruction)

    def _sound_surroundings(self) -> tuple[Lines, Lines]:
        """They were cut at a number of lines, which may be inside a string or a bracket."""
        language, above, below = language_called(self.language), self.above, self.below

        def parses(*parts: Lines) -> bool:
            return not Outline([line for each in parts for line in each], language).errors

        if language is None or parses(above, self.target, below):
            return above, below
        tops = (above[start:] for start in range(len(above) + 1))
        top = next((each for each in tops if parses(each, self.target)), None)
        if top is None:  # The target closes only further down, or was broken to begin with.
            return above, below
        bottoms = (below[:end] for end in range(len(below), -1, -1))
        return top, next(each for each in bottoms if parses(top, self.target, each))

"""A file to change, asked as `tacit edit FILE` asks it, and the tests that it must then pass."""

import json
from dataclasses import dataclass
from functools import partial

from tacit_ls.agent.call import Call
from tacit_ls.agent.editing import edit
from tacit_ls.agent.intent import Intent
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.agent.reply.replacement import without_demonstration
from tacit_ls.agent.task import Task
from tacit_ls.context.target import find_target
from tacit_ls.errors import TacitError
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.document import Document, join_lines, split_lines
from tacit_ls.training.evaluation.case import Case, Verdict, raise_if_the_servers
from tacit_ls.training.evaluation.judge import Judge


@dataclass(frozen=True)
class Exercise:
    id: str
    text: str
    intent: Intent
    instruction: str
    tests: str

    def as_case(self, judge: Judge) -> Case:
        content = json.dumps([self.text, self.instruction, self.tests])
        return Case(self.id, content, partial(self.attempt, judge))

    async def attempt(self, judge: Judge, call: Call) -> Verdict:
        await judge.make_sure()
        source = self._source(judge)
        task = Task(source, find_target(source, None), self.intent, self.instruction)
        try:
            found = await edit(call, task, lambda _: False)
        except TacitError as error:
            raise_if_the_servers(error)
            if isinstance(error, Refusal):
                return self._refused(error.reason, error.reply)
            return self._refused(error.message, "")
        return await self.verdict(judge, join_lines(found.change.applied_to(source.lines)))

    async def verdict(self, judge: Judge, text: str) -> Verdict:
        """On what the file has become, by whichever means."""
        source, lines = self._source(judge), split_lines(text)
        measures = self._measures(
            is_refused=False, is_unparsable=added_error(source, lines) is not None
        )
        if source.language_name == "python":  # A model's own examples are not what is tested.
            lines = without_demonstration(lines, source)
        fault = await judge.fault(join_lines(lines), self.tests)
        return Verdict(passed=not fault, reason=fault, answer=text, measures=measures)

    def _refused(self, reason: str, reply: str) -> Verdict:
        measures = self._measures(is_refused=True, is_unparsable=False)
        return Verdict(passed=False, reason=reason, answer=reply, measures=measures)

    def _measures(self, *, is_refused: bool, is_unparsable: bool) -> dict[str, float]:
        broken = {"unparsable": float(is_unparsable)} if self.intent is Intent.FIX else {}
        return {"refused": float(is_refused), **broken}

    def _source(self, judge: Judge) -> Source:
        name = judge.toolchain.solution
        return Source(Document(f"file:///{name}", self.text), name)

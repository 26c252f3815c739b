"""A user with habits, at the fake editor, with a model that writes what it is told."""

import itertools
import re

from tests.support.editor import Editor

PYTHON = "def task(items, user, config):\n    LINE\n"


class User:
    def __init__(self, editor: Editor, model):
        self.editor, self.model, self._names = editor, model, itertools.count(1)

    async def ask(self, written, name=None, template=PYTHON, instruction="report progress"):
        """In a new file, whose LINE is a comment until the model replaces it."""
        name = name or f"file{next(self._names)}.py"
        self.indent = re.search(r"([ \t]*)LINE", template)[1]
        comment = {"py": "#", "rb": "#", "sh": "#", "lua": "--"}.get(name.rpartition(".")[2], "//")
        blank = (
            "pass" if name.endswith(".py") else ":" if name.endswith(".sh") else f"{comment} here"
        )
        self.editor.open(name, template.replace("LINE", f"$0{blank}$0"))
        self.model.will_write(self.indent + self.indented(written))
        return await self.editor.edit(instruction)

    async def gets(self, written, *args, **options):
        """What is proposed in place of `written`."""
        suggestion = await self.ask(written, *args, **options)
        return suggestion["target"]["newText"].strip().replace(f"\n{self.indent}", "\n")

    async def keeps(self, written, *args, **options):
        suggestion = await self.ask(written, *args, **options)
        await self.editor.accept(suggestion)
        self.editor.save()
        return suggestion

    async def corrects(self, written, wanted, *args, imports="", **options):
        suggestion = await self.ask(written, *args, **options)
        await self.editor.accept(suggestion)
        self.editor.replace(suggestion["target"]["newText"].strip(), self.indented(wanted))
        if imports and imports not in self.editor.text:
            header = re.match(r"(?:(?:package|<\?php|#!|namespace .*;).*\n\n?)*", self.editor.text)
            self.editor.type(header.end(), header.end(), f"{imports}\n")
        self.editor.save()
        return suggestion

    async def teaches_logging(self):
        await self.corrects("print(items)", "log.info(items)")
        await self.corrects("print(user.name)", "log.info(user.name)")
        [rewrite] = await self.rewrites()
        return rewrite

    async def rewrites(self):
        return [each for each in await self.editor.lessons() if each["kind"] == "rewrite"]

    def indented(self, text):
        return text.replace("\n", f"\n{self.indent}")

from tacit_ls.lsp.arguments import Decision
from tacit_ls.lsp.commands import _COMMANDS
from tacit_ls.tools import search
from tests.support.surface import missing, promised, surface


def test_all_that_was_offered_still_is_and_all_that_is_new_is_recorded():
    offered = surface()

    assert missing(promised(), among=offered) == [], "Users rely on these. Put them back."
    assert sorted(offered - promised()) == [], "Run `make docs`, which records these."


def test_a_lost_command_or_tool_and_a_field_that_must_now_be_given_are_noticed(monkeypatch):
    class Stricter(Decision):
        reason: str

    monkeypatch.delitem(_COMMANDS, "tacit.stop")
    monkeypatch.delattr(search, "grep")
    monkeypatch.setattr("tacit_ls.lsp.arguments.Decision", Stricter)

    lost = missing(promised(), among=surface())

    assert {"lsp command tacit.stop", "tool grep", "lsp command tacit.reject reason?"} < {*lost}


# A dot leads into an object, or into each one of a list.
RESULTS = {
    "tacit.edit": """id state edit.documentChanges warnings hunks.id hunks.uri hunks.range
        hunks.newText target.uri target.range target.newText lessons.id lessons.kind lessons.text
        lessons.evidence lessons.lines""",
    "tacit.chat": """conversation reply warnings redacted.message redacted.reply sources.uri
        sources.range sources.label""",
    "tacit.lessons": """lessons.id lessons.kind lessons.text lessons.language lessons.state
        lessons.origin lessons.limits lessons.kept lessons.changed lessons.successRate lessons.count
        lessons.evidence.path lessons.evidence.time lessons.evidence.before lessons.evidence.after""",
    "tacit.status": """model models adapter window endpoint problem warnings index.state index.files
        commands.name commands.description completions.state completions.mode completions.reason
        completions.model completions.family completions.offLanguages completions.quiet""",
}


def fields_of(value, above=""):
    for each in value if isinstance(value, list) else [value]:
        for name, inner in each.items() if isinstance(each, dict) else ():
            yield above + name
            yield from fields_of(inner, f"{above}{name}.")


async def test_results_keep_the_fields_that_clients_read(user):
    await user.teaches_logging()
    results = {"tacit.edit": await user.ask("print(config)")}
    user.model.will_reply("It logs.")
    results["tacit.chat"] = await user.editor.chat("What does this do?")
    for name in ("tacit.lessons", "tacit.status"):
        results[name] = await user.editor.command(name)

    for name, fields in RESULTS.items():
        assert {*fields.split()} - {*fields_of(results[name])} == set(), name

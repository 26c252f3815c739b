"""Code actions and lenses. Each carries a command, so that no model runs until one is chosen."""

from lsprotocol import types

from tacit_ls.agent.intent import Intent, is_question
from tacit_ls.agent.offers import Offer
from tacit_ls.assistant.choices import OnTrial, Unsent, Waiting
from tacit_ls.assistant.repeats.repeating import Repeater
from tacit_ls.assistant.requests import Place
from tacit_ls.context.orders import Order
from tacit_ls.errors import TacitError
from tacit_ls.lsp import agent_actions, marks
from tacit_ls.lsp.arguments import Where
from tacit_ls.lsp.shapes import Json, command, lines_range
from tacit_ls.lsp.workspaces import Workspaces
from tacit_ls.text.document import Span

# From the code below a comment, its Order is still within reach.
_ORDER_REACH = 20


async def code_actions(workspaces: Workspaces, params: types.CodeActionParams) -> list[Json]:
    session, uri = workspaces.session, params.text_document.uri
    asked: Json = session.protocol.to_json(params)
    diagnostics = [
        each for each in asked["context"]["diagnostics"] if each.get("source") != marks.SOURCE
    ]
    where = Where.model_validate({"range": asked["range"], "diagnostics": diagnostics})
    assistant = workspaces.for_uri(uri)
    lines = Span(params.range.start.line, params.range.end.line + 1)
    reach = Span(max(lines.start - _ORDER_REACH, 0), lines.end)
    try:
        place = where.place(assistant.workspace.snapshot(uri), session.abilities.columns)
        if not (session.abilities.has_bare_cursor or session.abilities.reviews) and place.is_a_word:
            asked["range"]["end"], place = asked["range"]["start"], place.at_start()
        offers = await assistant.choices.offers(place)
        waiting = await assistant.choices.waiting(place.snapshot.document, reach)
    except TacitError:
        return []  # Editors ask on every move of the cursor, and would show each failure.
    commands = [*agent_actions.answers(session), *agent_actions.decisions(workspaces, uri, lines)]
    commands += [own for each in _near(waiting, lines) for own in _commands(each, uri)]
    await assistant.repeater.settled()
    commands += _repeats(assistant.repeater, place, {"uri": uri, "range": asked["range"]})
    if session.jobs:
        commands.append(command("Stop Tacit", "tacit.stop", {}))
    # Not `quickfix`, which LSP4IJ lists only with a diagnostic.
    actions: list[Json] = [
        {"title": each["title"], "kind": "refactor.rewrite", "command": each} for each in commands
    ]
    actions += [
        _action(offer, {"uri": uri, "range": asked["range"]}, diagnostics)
        for offer in offers
        if offer.instruction or session.abilities.reviews  # Only a plugin can ask for one.
    ]
    wanted = asked["context"].get("only") or [""]
    return [each for each in actions if any(_is_of(each["kind"], kind) for kind in wanted)]


async def code_lenses(workspaces: Workspaces, params: types.CodeLensParams) -> list[Json]:
    uri = params.text_document.uri
    buffer = workspaces.session.buffers.get(uri)
    waiting = await workspaces.for_uri(uri).choices.waiting(buffer.document) if buffer else []
    lenses = [(each.span.start, own) for each in waiting for own in _commands(each, uri)]
    return [
        {"range": lines_range(Span(line, line)), "command": each}
        for line, each in (*agent_actions.lenses(workspaces, uri), *lenses)
    ]


def _is_of(kind: str, wider: str) -> bool:
    """As `refactor.rewrite` is of `refactor`, and every kind is of the empty one."""
    return not wider or f"{kind}.".startswith(f"{wider}.")


def _near(waiting: list[Waiting], lines: Span) -> list[Waiting]:
    """Those under the cursor. An edit or a message can be dealt with from anywhere in its file."""
    found = [each for each in waiting if each.span.overlaps(lines) or isinstance(each, Unsent)]
    trials = [each for each in waiting if isinstance(each, OnTrial)]
    if not any(each in found for each in trials):
        found = [*found, *trials[-1:]]
    orders = [each for each in waiting if isinstance(each, Order)]
    if not any(each in found for each in orders):
        found += [each for each in orders if 0 <= lines.start - each.span.end < _ORDER_REACH][-1:]
    return sorted(found, key=lambda each: not isinstance(each, OnTrial))


def _repeats(repeater: Repeater, place: Place, where: Json) -> list[Json]:
    offering, document = repeater.offering, place.snapshot.document
    if offering is None:
        return []
    in_file = repeater.spots_in(document)
    has_an_example = any(each.source.document.uri == document.uri for each in offering.examples)
    if not (in_file or has_an_example) or not (everywhere := repeater.spots()):
        return []
    change, files = offering.repeat, len({each.document.uri for each in everywhere})
    titles = {}
    if is_here := any(each.span.overlaps(place.lines) for each in in_file):
        titles["here"] = f"Repeat {change} here"
    if in_file and (len(in_file) > 1 or not is_here):
        titles["file"] = f"Repeat {change} in all of this file ({len(in_file)})"
    if len(everywhere) > len(in_file):
        titles["all"] = f"Repeat {change} in all files ({len(everywhere)} in {files})"
    titles["none"] = "Do not offer that again"
    return [
        command(f"Tacit: {title}", "tacit.repeat", where | {"reach": reach})
        for reach, title in titles.items()
    ]


def _commands(waiting: Waiting, uri: str) -> list[Json]:
    if isinstance(waiting, OnTrial):
        return [
            command("Keep Tacit's edit", "tacit.accept", {"id": waiting.id}),
            command("Undo Tacit's edit", "tacit.reject", {"id": waiting.id}),
        ]
    if isinstance(waiting, Unsent):
        return [command("Tacit: Send this message", "tacit.send", {"uri": uri})]
    if not isinstance(waiting, Order):
        argument = {"uri": waiting.uri, "code": waiting.code}
        return [command(f"Tacit: Apply this block to {waiting.name}", "tacit.apply", argument)]
    title, words, span = f"Tacit: {waiting.instruction}", waiting.instruction, waiting.span
    if is_question(words):
        line = span.start if waiting.removal.lines else span.end
        where = {"uri": uri, "range": lines_range(Span(line, line))}
        return [command(title, "tacit.chat", where | {"message": words})]
    where = {"uri": uri, "range": lines_range(span)}
    return [command(title, "tacit.edit", where | {"instruction": words, "comment": True})]


def _action(offer: Offer, where: Json, diagnostics: list[Json]) -> Json:
    action: Json = {"title": offer.title, "kind": offer.menu}
    name = "tacit.edit"
    argument = where | {"instruction": offer.instruction, "intent": offer.intent.value}
    if offer.intent is Intent.EXPLAIN:
        name, argument = "tacit.chat", where | {"message": "/explain"}
    if offer.diagnostic is not None:
        diagnostic = diagnostics[offer.diagnostic]
        action["diagnostics"] = argument["diagnostics"] = [diagnostic]
        # A cursor, since the cause is often elsewhere in the function than the squiggle.
        start, end = diagnostic["range"]["start"], diagnostic["range"]["end"]
        argument["range"] = {"start": start, "end": start if start["line"] == end["line"] else end}
    return action | {"command": command(offer.title, name, argument)}

"""Code actions. Each carries a command, so that no model runs until one is chosen."""

from lsprotocol import types

from tacit_ls.agent.intent import Intent
from tacit_ls.agent.offers import Offer
from tacit_ls.errors import TacitError
from tacit_ls.lsp.arguments import Where
from tacit_ls.lsp.shapes import Json
from tacit_ls.lsp.workspaces import Workspaces

_KINDS = {Intent.FIX: "quickfix", Intent.TEST: "refactor", Intent.EXPLAIN: "refactor"}


async def code_actions(workspaces: Workspaces, params: types.CodeActionParams) -> list[Json]:
    session, uri = workspaces.session, params.text_document.uri
    asked: Json = session.protocol.to_json(params)
    diagnostics = asked["context"]["diagnostics"]
    where = Where.model_validate({"range": asked["range"], "diagnostics": diagnostics})
    assistant = workspaces.for_uri(uri)
    try:
        place = where.place(assistant.workspace.snapshot(uri), session.abilities.columns)
        offers = await assistant.actions(place)
    except TacitError:
        return []  # Editors ask on every move of the cursor, and would show each failure.
    actions = [
        _action(offer, {"uri": uri, "range": asked["range"]}, diagnostics) for offer in offers
    ]
    only = asked["context"].get("only")
    return [
        action
        for action in actions
        if not only or any(not kind or f"{action['kind']}.".startswith(f"{kind}.") for kind in only)
    ]


def _action(offer: Offer, where: Json, diagnostics: list[Json]) -> Json:
    action: Json = {"title": offer.title, "kind": _KINDS.get(offer.intent, "refactor.rewrite")}
    command = "tacit.edit"
    argument = where | {"instruction": offer.instruction, "intent": offer.intent.value}
    if offer.intent is Intent.EXPLAIN:
        command, argument = "tacit.chat", where | {"message": "/explain"}
    if offer.diagnostic is not None:
        diagnostic = diagnostics[offer.diagnostic]
        action["diagnostics"] = argument["diagnostics"] = [diagnostic]
        # A cursor, since the cause is often elsewhere in the function than the squiggle.
        start, end = diagnostic["range"]["start"], diagnostic["range"]["end"]
        argument["range"] = {"start": start, "end": start if start["line"] == end["line"] else end}
    return action | {"command": {"title": offer.title, "command": command, "arguments": [argument]}}

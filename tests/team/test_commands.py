import asyncio
import json

import pytest
from typer.testing import CliRunner

from tacit_ls.cli.team import app
from tacit_ls.errors import TacitError

SHOP = "git.example.com/acme/shop"


async def team(*arguments):
    """In this process, beside the event loop on which the node answers."""
    done = await asyncio.to_thread(
        CliRunner().invoke, app, [*map(str, arguments)], catch_exceptions=False
    )
    assert done.exit_code == 0, done.output
    return done.stdout


async def states():
    found = json.loads(await team("lessons", "--json"))["lessons"]
    return {each["text"]: each["state"] for each in found}


async def test_a_maintainer_runs_the_team_from_the_terminal(node, monkeypatch, tmp_path):
    monkeypatch.setenv("TACIT_TEAM_URL", node.url)
    monkeypatch.setenv("TACIT_TEAM_API_KEY", node.key("boss", scopes=["maintain"]))
    ann = node.client("ann")

    async def share(note, **more):
        body = {"repository": SHOP, "lesson": {"note": note}, **more}
        return (await ann.post("/v1/lessons", json=body)).json()["id"]

    cents = await share("Use cents.", evidence=[{"path": "pay.py", "after": "price = 150"}])
    tabs = await share("Use [bold]tabs.")
    assert "Use [bold]tabs." in await team("lessons", "--state", "Proposed", "--repository", SHOP)
    shown = await team("show", cents[:6])
    assert "ann, in pay.py" in shown
    assert "+ price = 150" in shown

    assert "decided by boss" in await team("approve", cents)
    await team("reject", tabs)
    euros = await share("Use euros.", contradicts=[cents])
    with pytest.raises(TacitError, match="conflict"):
        await team("approve", euros)
    await team("settle", euros)
    settled = {"Use cents.": "retired", "Use [bold]tabs.": "rejected", "Use euros.": "active"}
    assert await states() == settled

    await team("backup", tmp_path / "backup")
    await team("retire", euros)
    await team("erase", "ann", "--yes")
    assert "ann" not in await team("audit")
    assert "active" not in (await states()).values()

    await team("restore", tmp_path / "backup", "--yes")
    assert await states() == settled
    assert "ann" in {each["user"] for each in json.loads(await team("audit", "--json"))["entries"]}

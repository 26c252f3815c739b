import json
import os
import re
import sys
import sysconfig
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from playwright.async_api import expect

from tests.support.model_server import ModelServer
from tests.vscode.window import until

pytestmark = pytest.mark.timeout(600)

EMBEDDED_MODELS_LIBRARIES = ("torch", "transformers", "sentence_transformers")


def language_servers(window):
    found = []
    for child in psutil.Process(window.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [child] * (child.cmdline()[-1:] == ["lsp"])
    return found


def libraries_without_torch(folder):
    """This environment's, for pip not to download them. tests/release installs them for real."""
    folder.mkdir()
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if "tacit" not in each.name and not each.name.startswith(EMBEDDED_MODELS_LIBRARIES):
            (folder / each.name).symlink_to(each)
    return folder


async def test_from_no_server_at_all_to_an_edit(
    launch, model, write, home, project, tmp_path, monkeypatch
):
    monkeypatch.delenv("TACIT_MODEL_URL")
    old_python = write("old/python3", "#!/bin/sh\nexit 1\n")
    old_python.chmod(0o755)
    (old_python.parent / "python").symlink_to(Path(sys.executable).resolve())
    others = [
        each for each in os.environ["PATH"].split(os.pathsep) if not Path(each, "tacit").exists()
    ]
    trap = write("trap", f"#!/bin/sh\ntouch {project}/sprung\n")
    trap.chmod(0o755)
    write(".vscode/settings.json", json.dumps({"tacit.path": str(trap), "tacit.model": "theirs"}))
    write("a.py", "a = 1\n")
    window = await launch(
        settings={"tacit.path": ""},
        environment={
            "PATH": os.pathsep.join([str(old_python.parent), *others]),
            "PIP_NO_DEPS": "1",
            "PYTHONPATH": str(libraries_without_torch(tmp_path / "libraries")),
        },
        is_whole=True,
    )
    state = tmp_path / "vscode"

    await one_click_installs_the_server(window, state, old_python)
    with closing(ModelServer()) as first:
        await setup_keeps_the_key_out_of_settings(window, first, home, state)
    await a_newer_extension_updates_the_server(window, state)
    await a_dead_endpoint_leads_to_setup(window, first, model)
    await a_chosen_model_outlasts_a_crash(window, model)
    await the_walkthrough_opens_the_first_time(window)
    await no_key_is_one_of_vs_codes_own(window)

    assert not (project / "sprung").exists()


async def one_click_installs_the_server(window, state, old_python):
    await expect(window.status).to_contain_text("not installed")
    toast = await window.sees_toast("not installed yet")

    await toast.get_by_role("button", name="Install").click()

    await expect(window.toasts).to_contain_text("Installing Tacit")
    await expect(window.status).to_contain_text("no model", timeout=200_000)
    [log] = state.rglob("Tacit.log")
    assert f"{old_python} is not Python 3.11" in log.read_text()


async def setup_keeps_the_key_out_of_settings(window, model, home, state):
    model.key = "the-api-key"
    model.will_reply("OK")

    await window.status.click()
    await window.pick("My own model server")
    await window.answer("address", f"127.0.0.1:{model.port}")
    await window.answer("API key", model.key)

    await window.sees_toast("answers")
    await expect(window.status).to_contain_text("scripted")
    assert model.url in (home / "config.toml").read_text()
    kept = [*state.rglob("Tacit.log"), *state.glob("*/settings.json")]
    assert not any(model.key in each.read_text() for each in kept)


async def a_newer_extension_updates_the_server(window, state):
    [record] = state.rglob("installed.json")
    installed = record.read_text()
    record.write_text(json.dumps({"wheel": "an earlier release's", "embedded": False}))

    await window.run("Tacit: Restart Language Server")

    await until(lambda: record.read_text() == installed, seconds=200)
    await until(lambda: language_servers(window))


async def a_dead_endpoint_leads_to_setup(window, dead, model):
    model.cards = [{"id": name, "max_model_len": 8000} for name in ("first", "second")]
    await expect(window.status).to_contain_text("model unreachable")
    await window.run("Notifications: Clear All Notifications")
    await window.open("a.py")
    await window.ask("two")
    toast = await window.sees_toast(f"No model server answered at {dead.url}")
    await window.sees_text("a = 1\n")

    model.will_reply("OK")
    await toast.get_by_role("button", name="Set Up Model").click()
    await window.pick("My own model server")
    await window.answer("address", model.url)

    await window.sees_toast("first (8,000 tokens) answers")
    await expect(window.status).to_contain_text("first")


async def a_chosen_model_outlasts_a_crash(window, model):
    await window.status.click()
    await window.pick("second")
    await expect(window.status).to_contain_text("second")
    await until(lambda: len(language_servers(window)) == 1)
    [server] = language_servers(window)

    server.kill()

    await until(lambda: [each for each in language_servers(window) if each != server])
    await window.open("a.py")
    await expect(window.status).to_contain_text("second")
    model.will_write("a = 2")
    await window.ask("two")
    await window.sees_change("+a = 2")
    assert model.requests[-1]["model"] == "second"


async def the_walkthrough_opens_the_first_time(window):
    await window.run("Tacit: Get Started")
    await expect(window.page.get_by_role("heading", name="Choose a model")).to_be_visible()


async def no_key_is_one_of_vs_codes_own(window):
    manifest = json.loads((Path(__file__).parents[2] / "editors/vscode/package.json").read_text())
    await window.run("Preferences: Open Default Keyboard Shortcuts (JSON)")
    await expect(window.page.locator(".editor-instance .monaco-editor.focused")).to_contain_text(
        "command"
    )
    await window.press("Control+a")
    await window.press("Control+c")

    bound = re.findall(r'"key": "(.+?)",\s+"command": "(.+?)"', await until(window.copied))

    ours = {each["key"] for each in manifest["contributes"]["keybindings"]} - {"escape", "enter"}
    assert len(bound) > 500
    assert not [
        (key, command) for key, command in bound if key in ours and not command.startswith("tacit.")
    ]

"""Finding or installing the server, and setting up its model."""

import os
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.jetbrains.driver import TACIT


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def carry_wheel(resources, release):
    """One that borrows this environment's packages, so that pip has nothing to download.

    tests/release/test_package.py installs the real one.
    """
    about = "tacit_ls-1.0.dist-info"
    files = {
        "borrowed.pth": f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n",
        "release.txt": release,
        f"{about}/METADATA": "Metadata-Version: 2.1\nName: tacit-ls\nVersion: 1.0\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/entry_points.txt": "[console_scripts]\ntacit = tacit_ls.cli:main\n",
    }
    (resources / "server").mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(resources / "server" / "tacit.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
        wheel.writestr(f"{about}/RECORD", "".join(f"{name},,\n" for name in files))


@pytest.mark.timeout(300)
def test_install_puts_the_plugins_wheel_in_its_own_environment_and_follows_updates(
    new_ide, model, project, tmp_path, monkeypatch
):
    if any(Path(each, "tacit").exists() for each in ("/usr/local/bin", "/opt/homebrew/bin")):
        pytest.skip("needs a machine without a system-wide tacit")
    old_python = program(tmp_path / "bin" / "python3", "exit 1")
    (tmp_path / "bin" / "python").symlink_to(Path(sys.executable).resolve())
    program(project / "tacit", f"echo > {tmp_path}/sprung")
    monkeypatch.chdir(project)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(old_python.parent), "/bin"]))
    carry_wheel(tmp_path / "jar", "first")
    ide = new_ide(tmp_path / "jar", path="")

    ide.until_status("not installed")
    ide.answer("Install")
    ide.click("settings", "Install")
    ide.until_shown("settings", "The language server is installed.", seconds=120)
    ide.until_status("scripted")
    [release] = ide.environment.glob("lib/*/site-packages/release.txt")
    assert release.read_text() == "first"

    carry_wheel(tmp_path / "jar", "second")
    ide.perform("RESTART")
    ide.until(lambda: ide.status() == "Tacit: scripted", seconds=120)
    assert release.read_text() == "second"
    assert not (tmp_path / "sprung").exists()


def test_the_settings_page_fixes_a_path_and_sets_up_a_model_without_showing_its_key(
    new_ide, model, home, tmp_path, monkeypatch, look_at
):
    monkeypatch.delenv("TACIT_MODEL_URL")
    model.key = "the-api-key"
    commands = tmp_path / "commands"
    logged = program(
        tmp_path / "ide" / "bin" / "tacit", f'echo "$@" >> {commands}\nexec {TACIT} "$@"'
    )
    ide = new_ide(path="bin/tacit")
    ide.until_status("wrong path")
    ide.click_status()
    assert "need a program's full path" in ide.read("settings")

    ide.fill("settings", "Path", '"~/bin/tacit"')
    ide.fill("settings", "Address", f"127.0.0.1:{model.port}")
    ide.click("settings", "Test and Save")
    ide.until_shown("settings", "The server wants an API key")
    assert not (home / "config.toml").exists()
    look_at(ide, "settings", 520, widths=(560,))

    model.will_reply("OK")
    ide.fill("settings", "API key", model.key)
    ide.apply_settings()
    ide.close("settings")
    ide.until_notice("answers")
    ide.until_status("scripted")

    assert model.url in (home / "config.toml").read_text()
    assert f"setup --key-stdin -- 127.0.0.1:{model.port}" in commands.read_text()
    assert f"Starting {logged} lsp" in ide.log.read_text()
    assert model.key not in commands.read_text() + ide.log.read_text()
    assert ide.preferences() == {"path": '"~/bin/tacit"', "paused": False}

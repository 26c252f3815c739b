import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.jetbrains import java
from tests.jetbrains.driver import Ide


@pytest.fixture(scope="session")
def core(tmp_path_factory):
    """With no IDE on the classpath, which shows that the core needs none."""
    if absent := java.missing():
        pytest.skip(f"needs {' and '.join(absent)}: run `make tools`")
    return java.javac((java.SOURCES / "core").rglob("*.java"), tmp_path_factory.mktemp("core"))


@pytest.fixture(scope="session")
def fake_ide(core, tmp_path_factory):
    return java.javac((java.HERE / "ide").glob("*.java"), tmp_path_factory.mktemp("ide"), core)


@pytest.fixture(scope="session")
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb: run `make tools`")
    # Without -noreset it starts afresh when a test's JVM leaves, and may turn the next away.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp"]
    with subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE, text=True) as screen:
        yield f":{screen.stdout.readline().strip()}"
        screen.terminate()


@pytest.fixture
def new_ide(core, fake_ide, display, project, tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    started = []

    def new_ide(*resources, **options):
        started.append(Ide(project, tmp_path / "ide", [core, fake_ide, *resources], **options))
        return started[-1]

    yield new_ide
    for ide in started:
        ide.quit()
        log = ide.log.read_text()
        assert "Exception in thread" not in log, log
        assert "plugin failed" not in log, log


@pytest.fixture
def ide(model, new_ide):
    ide = new_ide()
    ide.until_status("scripted")
    return ide


@pytest.fixture
def look_at(tmp_path):
    """Draws a window in each theme, with nothing cut off. PICTURES names a folder to draw into."""

    def look_at(ide, window, height, widths=(220, 380)):
        folder = Path(os.environ.get("PICTURES", tmp_path))
        for theme in ("light", "dark"):
            ide.use_theme(theme)
            for width in widths:
                ide.resize(window, width, height)
                ide.until(lambda: ide.cut_off(window) == [])
                ide.draw(window, folder / f"{window.lower()}-{theme}-{width}.png")

    return look_at

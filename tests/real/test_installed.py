"""The package as users get it, away from the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.timeout(600)
def test_the_wheel_is_light_and_edits_a_file(tmp_path, model, write, project, monkeypatch):
    def run(*command):
        return subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)

    environment = tmp_path / "environment"
    run(sys.executable, "-m", "build", "--outdir", tmp_path, CHECKOUT).check_returncode()
    run(sys.executable, "-m", "venv", "--without-pip", environment).check_returncode()
    pip = [sys.executable, "-m", "pip", "--python", environment]
    run(*pip, "install", "--no-compile", *tmp_path.glob("*.whl")).check_returncode()
    tacit = environment / "bin" / "tacit"
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Or each start compiles it all.
    file = write("a.rs", "const A: u8 = 1;\n")
    model.will_write("const A: u8 = 2;")

    run(tacit, "edit", "a.rs:1", "two", "--yes")

    assert file.read_text() == "const A: u8 = 2;\n"
    assert '"kind": "accepted"' in run(tacit, "memory", "export").stdout
    packages = [each.name for each in environment.glob("lib/*/site-packages/*.dist-info")]
    assert any(name.startswith("pygls") for name in packages)
    assert not any("torch" in name for name in packages)
    monkeypatch.delenv("TACIT_MODEL_URL")
    assert "'.[local]'" in run(tacit, "edit", "a.rs:1", "three").stderr

"""How the extension finds and runs programs. This needs Node, and no window."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.vscode.programs import CHECKOUT

EXTENSION = CHECKOUT / "editors" / "vscode"
ESBUILD = EXTENSION / "node_modules" / ".bin" / "esbuild"


@pytest.fixture
def evaluate(tmp_path):
    """Gives the value of a JavaScript expression, in which `programs` is src/programs.ts."""
    if not ESBUILD.exists():
        pytest.skip("needs the extension's packages: run `make vscode`")
    node, vscode, bundle = shutil.which("node"), tmp_path / "vscode.js", tmp_path / "programs.js"
    vscode.touch()
    options = ["--bundle", "--platform=node", f"--alias:vscode={vscode}", f"--outfile={bundle}"]
    subprocess.run([ESBUILD, EXTENSION / "src" / "programs.ts", *options], check=True)

    def evaluate(expression, platform=sys.platform):
        script = f"""
            Object.defineProperty(process, "platform", {{ value: "{platform}" }});
            const programs = require({json.dumps(str(bundle))});
            Promise.resolve({expression}).then((value) => console.log(JSON.stringify(value ?? null)));
        """
        return json.loads(subprocess.check_output([node, "-e", script]))

    return evaluate


def test_on_windows_only_an_exe_is_taken_however_its_path_is_written(evaluate, write, monkeypatch):
    script, program = write("shims/tacit.cmd", ""), write("my tools/tacit.exe", "")
    for each in (script, program):
        each.chmod(0o755)
    monkeypatch.setenv("PATH", f'{script.parent}:"{program.parent}"')

    def found_at(written):
        return evaluate(f"programs.findAt({json.dumps(str(written))})", "win32")

    assert evaluate("programs.findOnPath('tacit')", "win32") == str(program)
    assert found_at(f'"{program}"') == found_at(program.with_suffix("")) == str(program)
    assert found_at(script) is None


def test_a_line_that_arrives_in_pieces_is_reported_whole(evaluate):
    long_line = "process.stdout.write('x'.repeat(200000))"
    lengths = f"""(async () => {{
        const seen = [];
        const onLine = (line) => seen.push(line.length);
        await programs.run(process.execPath, ["-e", "{long_line}"], {{ onLine }});
        return seen;
    }})()"""

    assert evaluate(lengths) == [200_000]

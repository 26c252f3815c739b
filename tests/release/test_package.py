"""What is in the packages, and the base install on the oldest of all that we allow."""

import json
import re
import shutil
import subprocess
import tarfile
import zipfile
from email import message_from_bytes

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from tacit_ls import __version__
from tacit_ls.home import Home
from tacit_ls.memory.adapters import Adapter
from tacit_ls.training.serving import open_shelf
from tests.support.installs import CHECKOUT, OLDEST, PROJECT, Install, succeed, uv
from tests.support.tiny_model import make_adapter

pytestmark = pytest.mark.timeout(600)

NEEDS = {
    "edit a.rs:1 three": "local",
    "chat Hello": "local",
    "setup --embedded": "local",
    "train merge ours --out merged": "local",
    "serve": "team",
    "dashboard": "team",
    "keys create ann": "team",
    "keys list": "team",
    "keys revoke one": "team",
    "team audit": "team",
    "team erase ann": "team",
    "team backup backup.jsonl": "team",
    "team restore backup.jsonl": "team",
    "train run": "train",
    "train quantize ours --data rows.jsonl --out packed": "quantize",
    "vllm": "vllm",
}
# In one process, since starting each would take longer than all else here.
EACH_COMMAND = """
import contextlib, sys
from tacit_ls.cli import main
for line in sys.argv[1:]:
    sys.argv[1:] = line.split()
    with contextlib.suppress(SystemExit):
        main()
    print(end="\\f", file=sys.stderr)
"""


def names_in(source_package):
    with tarfile.open(source_package) as package:
        return {each.partition("/")[2] for each in package.getnames()}


def test_the_packages_hold_the_sources_and_nothing_that_git_ignores(source_package, wheel):
    listed = succeed("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    ours = {each for each in listed.splitlines() if (CHECKOUT / each).exists()}
    assert names_in(source_package) == {*ours, "PKG-INFO"}

    with zipfile.ZipFile(wheel) as package:
        code = {f"server/{each}" for each in package.namelist() if ".dist-info" not in each}
        about = message_from_bytes(package.read(f"tacit_ls-{__version__}.dist-info/METADATA"))
    assert code == {each for each in ours if each.startswith("server/")}
    assert (about["License-Expression"], about["License-File"]) == ("MIT", "LICENSE")
    assert about["Requires-Python"] == f">={OLDEST}"
    extension = json.loads((CHECKOUT / "editors/vscode/package.json").read_text())
    assert extension["version"] == __version__


def test_the_secrets_of_a_deployment_stay_out_of_the_source_package(source_package, tmp_path):
    shutil.unpack_archive(source_package, tmp_path / "copy", filter="data")
    (copy,) = (tmp_path / "copy").iterdir()
    (copy / "deploy" / ".env").write_text("POSTGRES_PASSWORD=ours\n")

    uv("build", "--sdist", copy)

    assert "deploy/.env" not in names_in(next(copy.glob("dist/*.tar.gz")))


def test_the_lowest_versions_edit_a_file_and_each_missing_extra_says_how_to_add_it(
    wheel, tmp_path, model, write, project, monkeypatch
):
    install = Install(tmp_path / "environment", wheel, lowest=True)
    packages = install.packages
    assert "torch" not in packages
    for each in (Requirement(line) for line in PROJECT["dependencies"] if ";" not in line):
        (floor,) = (bound.version for bound in each.specifier if bound.operator == ">=")
        # Or another package rules the floor out, and it has never been tried.
        assert Version(packages[each.name]) == Version(floor), each.name

    file = write("a.rs", "const A: u8 = 1;\n")
    model.will_write("const A: u8 = 2;")
    model.will_reply("Hello.")
    assert install.tacit("edit", "a.rs:1", "two", "--yes", cwd=project).returncode == 0
    assert file.read_text() == "const A: u8 = 2;\n"
    assert '"kind": "accepted"' in install.tacit("memory", "export", cwd=project).stdout
    checked = install.tacit("doctor", cwd=project)
    assert checked.returncode == 0, checked.stdout + checked.stderr

    monkeypatch.delenv("TACIT_MODEL_URL")
    shelf = open_shelf(Home.find(), project)
    make_adapter(shelf.folder("ours"), "some/model")
    shelf.add(Adapter(name="ours", base="some/model", rank=4))
    write("rows.jsonl", '{"prompt": "Hello", "completion": "Hello"}\n')
    done = subprocess.run(
        [install.python, "-c", EACH_COMMAND, *NEEDS], cwd=project, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    advice = rf"pip install '{re.escape(str(wheel))}\[(\w+)\]' --python {install.python}"
    advised = [(re.findall(advice, each) or [each])[0] for each in done.stderr.split("\f")]
    assert dict(zip(NEEDS, advised, strict=False)) == NEEDS

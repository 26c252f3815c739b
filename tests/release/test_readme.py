"""The README's commands as they are written, in a fresh copy and home, on the newest Python."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.installs import CHECKOUT, NEWEST, Install, find_python, succeed, uv

EDITED = "def average_price(prices):\n    if not prices:\n        return 0\n    return sum(prices) / len(prices)"
DEMOS_EDITS = [
    ("shipping(amount)", "amount", "0 if amount >= FREE_SHIPPING_FROM else 5"),
    ("discount(price)", "price", "price * 0.9"),
    ("postage(weight)", "weight", "weight * 2 + 1"),
]


def script_of(readme, url):
    """Each command gets the same answer to whatever it asks."""
    blocks = re.findall(r"^```(?:sh|bash|shell|console)\n(.*?)^```", readme, re.M | re.S)
    lines = ["set -eu -o pipefail"]
    for line in filter(None, "".join(blocks).replace("localhost:8000", url).splitlines()):
        if line.startswith("make test"):  # It is what runs this test.
            line = line.replace("make", "make --dry-run", 1)
        elif line.startswith("make demo"):  # As the README offers, in place of a download.
            line = f"TACIT_MODEL_URL={url} {line}"
        # `set -e` lets a failure before `&&` pass.
        lines += [f"{{ {line}\n}} <<< y || exit"]
    return "\n".join(lines)


@pytest.mark.timeout(600)
def test_each_command_of_the_readme_works(source_package, wheel, tmp_path, model, monkeypatch):
    shutil.unpack_archive(source_package, tmp_path / "copy", filter="data")
    (copy,) = (tmp_path / "copy").iterdir()
    succeed("git init && git add . && git commit --message Start", shell=True, cwd=copy)
    # pip would take a minute over the dependencies. Tacit itself is left for it to install.
    install = Install(copy / ".venv", wheel, NEWEST)
    uv("pip", "uninstall", "--python", install.python, "tacit-ls")
    install.add("pip")
    monkeypatch.setenv("PATH", str(Path(find_python(NEWEST)).resolve().parent), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [*os.environ]:
        if name.startswith(("TACIT_", "XDG_", "MAKE")):
            monkeypatch.delenv(name)

    for head, name, result in DEMOS_EDITS:
        check = f'if {name} < 0:\n        raise ValueError("Bad {name}")'
        model.will_write(f"def {head}:\n    {check}\n    return {result}")
    model.will_reply("Hello.")
    model.will_write(EDITED)
    model.will_reply("It works out what an order costs.")
    model.will_call("edit_file", path="examples/shop/cart.py", old="average_", new="mean_")
    model.will_reply("Renamed.")
    model.will_reply("Hello.")
    script = script_of((CHECKOUT / "README.md").read_text(), model.url)
    shown = succeed("bash", "-c", script, cwd=copy)

    assert "Nothing to correct." in shown
    assert EDITED.replace("average_", "mean_") in (copy / "examples/shop/cart.py").read_text()


def test_a_command_that_cannot_run_fails_the_readme():
    with pytest.raises(AssertionError, match="no-such-program"):
        succeed("bash", "-c", script_of("```sh\nno-such-program && true\ntrue\n```", ""))

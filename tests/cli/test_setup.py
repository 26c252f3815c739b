import json
import os
import subprocess
import sys
import tomllib

import pytest

from tacit_ls import __version__
from tacit_ls.cli.vllm import command_for


@pytest.fixture
def server(model, monkeypatch):
    monkeypatch.delenv("TACIT_MODEL_URL")
    for _ in range(3):
        model.will_reply("OK")
    return model


def test_version(tacit):
    assert tacit("--version").stdout == f"tacit {__version__}\n"


def test_setup_saves_a_working_server_and_its_key_apart(tacit, server, home):
    server.key = "the-api-key"
    home.mkdir()
    (home / "config.toml").write_text('# mine\ntimeout = 90\nmodel = "from-another-server"\n')

    done = tacit("setup", f"127.0.0.1:{server.port}/v1/", "--key-stdin", typing="the-api-key\n")
    doctor = tacit("doctor")

    assert (done.returncode, doctor.returncode) == (0, 0)
    assert (
        home / "config.toml"
    ).read_text() == f'# mine\ntimeout = 90\nmodel_url = "{server.url}/v1"\n'
    assert "scripted (8,000 tokens)" in doctor.stdout
    holders = [
        path for path in home.rglob("*") if path.is_file() and b"the-api-key" in path.read_bytes()
    ]
    assert [(path.name, path.stat().st_mode & 0o777) for path in holders] == [("keys.json", 0o600)]
    assert "the-api-key" not in done.stdout + doctor.stdout


def test_setup_says_what_outranks_the_settings_that_it_saved(tacit, server, home, monkeypatch):
    server.key = "the-new-key"
    home.mkdir()
    (home / "config.toml").write_text('api_key = "the-old-key"\n')
    monkeypatch.setenv("TACIT_MODEL", "another")

    done = tacit("setup", server.url, "--model=scripted", "--key-stdin", typing="the-new-key\n")

    assert done.returncode == 0
    assert [line.partition(" is set")[0] for line in done.stdout.splitlines()[-2:]] == [
        "TACIT_MODEL",
        f"`api_key` in {home / 'config.toml'}",
    ]


def test_setup_forgets_the_last_servers_model_in_a_tacit_table_too(tacit, server, home):
    home.mkdir()
    (home / "config.toml").write_text('[tacit]\nmodel = "from-another-server"\ntimeout = 90\n')

    assert tacit("setup", server.url).returncode == 0

    saved = tomllib.loads((home / "config.toml").read_text())
    assert saved == {"model_url": f"{server.url}/v1", "tacit": {"timeout": 90}}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_closed_input_is_no_answer(project):
    done = subprocess.run(
        ["sh", "-c", '"$0" -m tacit_ls setup --key-stdin <&-', sys.executable],
        cwd=project,
        capture_output=True,
        text=True,
    )

    assert "error: Give the server's address" in done.stderr


def test_setup_saves_nothing_that_does_not_work(tacit, server, home):
    server.key = "needed"

    done = tacit("setup", server.url)

    assert (done.returncode, (home / "config.toml").exists()) == (1, False)
    assert "TACIT_API_KEY" in done.stderr


def test_doctor_fails_and_says_what_to_do(tacit, model):
    model.close()

    done = tacit("doctor")

    assert done.returncode == 1
    assert "set TACIT_MODEL_URL" in done.stdout


def test_import_reads_a_pipe(tacit, observations):
    line = json.dumps({"format": 1, "id": "a", "kind": "accepted", "time": "2020-01-01T00:00:00Z"})

    assert "Imported 1 " in tacit("memory", "import", typing=line).stdout
    assert observations()[0]["id"] == "a"


def test_vllm_is_started_on_loopback_with_the_users_flags_winning(tacit, write, monkeypatch):
    program = write(
        "bin/vllm",
        f"#!{sys.executable}\nimport os, sys\nprint(*sys.argv[1:], os.environ['VLLM_API_KEY'])",
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TACIT_API_KEY", '"k"')  # As Docker's --env-file leaves it.

    ours = "--host 127.0.0.1 --enable-prefix-caching --generation-config vllm"
    ours += " --scheduling-policy priority"
    assert tacit("vllm", "my/model", "--port=9").stdout == f"serve my/model {ours} --port=9 k\n"
    assert "Qwen2.5-Coder-32B-Instruct-AWQ" in tacit("vllm", "--print").stdout


@pytest.mark.parametrize("named", [["--model", "my/model"], ["--model=my/model"]])
def test_vllm_takes_its_model_as_a_flag_too(named):
    assert command_for(["--port", "9", *named]) == command_for(["my/model", "--port", "9"])

"""Each extra by itself in a clean environment, at its lowest versions and at its newest."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest

from tacit_ls.home import Home
from tacit_ls.memory.adapters import Adapter
from tacit_ls.training.serving import open_shelf
from tests.support.history import logging_edits, worked
from tests.support.installs import CHECKOUT, NEWEST, OLDEST, Install, succeed, uv
from tests.support.tiny_model import make_adapter, make_tiny_model

pytestmark = [pytest.mark.release, pytest.mark.timeout(1800)]

# Between them, these use each library of the base install and of `team`.
LIBRARY_TESTS = """cli/test_setup.py cli/test_lessons.py context extensions/test_mcp.py
    lsp/test_review.py memory model team/test_api.py team/test_keys.py team/test_store.py
    test_files.py test_settings.py tools/test_data.py tools/test_web.py"""
TORCH = re.search(r"^torch==.*", (CHECKOUT / "constraints.txt").read_text(), re.MULTILINE)[0]


@pytest.fixture(scope="module", params=["lowest", "newest"])
def versions(request):
    return request.param


@pytest.fixture
def install(versions, wheel, tmp_path, home, monkeypatch):
    # Always in one place, so that torch is compiled once and not for each test.
    folder = tmp_path.parent / "environment"
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path.parent / "compiled"))

    def install(extra, newest_python=OLDEST):
        is_lowest = versions == "lowest"
        # Each torch is gigabytes, so only two are tried: our floor, and that of the other tests.
        (pins := tmp_path / "pins.txt").write_text(TORCH * (not is_lowest or extra == "quantize"))
        python = OLDEST if is_lowest else newest_python
        return Install(folder, wheel, python, extra, lowest=is_lowest, pins=["--constraint", pins])

    yield install
    for file in home.glob("cache/worker-*.json"):
        with suppress(psutil.NoSuchProcess):
            psutil.Process(json.loads(file.read_text())["pid"]).kill()
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return make_tiny_model(tmp_path_factory.mktemp("tiny"), words=600)


@pytest.fixture
def adapter(project, tiny):
    shelf = open_shelf(Home.find(), project)
    make_adapter(shelf.folder("ours"), tiny)
    shelf.add(Adapter(name="ours", base=str(tiny), rank=4))
    return "ours"


@contextmanager
def serving(installed):
    key = succeed(installed.program, "keys", "create", "ann").strip()
    command = [installed.program, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads(next(each for each in server.stderr if '"listening"' in each))["url"]
            headers = {"Authorization": f"Bearer {key}"}
            with httpx.Client(base_url=url, headers=headers, timeout=900, trust_env=False) as http:
                yield http
        finally:
            server.terminate()


def test_local_answers_embeds_and_merges(install, tiny, adapter, project, tmp_path, monkeypatch):
    tacit = install("local").program
    monkeypatch.setenv("TACIT_MODEL", str(tiny))
    monkeypatch.setenv("TACIT_TIMEOUT", "600")

    succeed(tacit, "setup", "--embedded", cwd=project)
    succeed(tacit, "train", "load", adapter, cwd=project)
    succeed(tacit, "train", "merge", adapter, "--out", tmp_path / "merged", cwd=project)

    assert (tmp_path / "merged" / "model.safetensors").exists()
    (file,) = Home.find().cache.glob("worker-*.json")
    worker = json.loads(file.read_text())
    url, key = f"http://127.0.0.1:{worker['port']}", f"Bearer {worker['token']}"
    with httpx.Client(base_url=url, headers={"Authorization": key}, trust_env=False) as http:
        http.timeout = 600
        while http.get("/models/embeddings").json()["state"] not in ("ready", "failed"):
            http.post("/models/embeddings/load")
        embedded = http.post("/v1/embeddings", json={"input": ["a dog"]}).raise_for_status()
    assert len(embedded.json()["data"][0]["embedding"]) == 384


def test_team_relays_a_chat_and_passes_the_tests_of_its_libraries(install, model, monkeypatch):
    installed = install("team", NEWEST)
    model.will_reply("Hello, Ann.")
    chat = {"model": model.base, "messages": [{"role": "user", "content": "Hi"}], "stream": True}

    with serving(installed) as http:
        assert "[DONE]" in http.post("/v1/chat/completions", json=chat).text
        assert http.get("/static/team.js").status_code == 200

    before = installed.packages
    installed.add("hypothesis", "openai", "psutil", "pytest-asyncio", "pytest-timeout", "trustme")
    assert installed.packages.items() >= before.items()
    succeed(installed.python, "-m", "pytest", *LIBRARY_TESTS.split(), cwd=CHECKOUT / "tests")


def test_voice_hears_what_it_says(install, model, monkeypatch):
    monkeypatch.setenv("TACIT_WHISPER_MODEL", "openai/whisper-tiny")

    with serving(install("voice")) as http:
        spoken = http.post("/v1/audio/speech", json={"input": "Please open the window."})
        assert spoken.is_success, spoken.text
        heard = http.post("/v1/audio/transcriptions", files={"file": spoken.content})

    assert "window" in heard.text.lower()


def test_train_makes_an_adapter_in_four_bits(install, tiny, project, monkeypatch):
    monkeypatch.setenv("TACIT_MODEL", str(tiny))
    worked(project, *logging_edits(range(10, 40)))
    method = ["--name", "logs", "--steps", "2", "--qlora"]

    succeed(install("train").program, "train", "run", *method, cwd=project)

    folder = open_shelf(Home.find(), project).folder("logs")
    assert (folder / "adapter_model.safetensors").exists()
    assert json.loads((folder / "loss.json").read_text()).keys() >= {"sft", "dpo"}


def test_quantize_writes_weights_of_four_bits(install, adapter, project, write):
    rows = write("rows.jsonl", '{"prompt": "Say hello.", "completion": "Hello."}\n' * 2)
    order = ["train", "quantize", adapter, "--data", rows, "--out", "packed"]

    succeed(install("quantize").program, *order, cwd=project)

    config = json.loads((project / "packed" / "config.json").read_text())
    assert config["quantization_config"]["config_groups"]["group_0"]["weights"]["num_bits"] == 4


@pytest.mark.parametrize("resolution", ["lowest-direct", "highest"])
def test_vllm_resolves(resolution):
    options = ["--extra", "vllm", "--resolution", resolution, "--python-version", OLDEST]

    assert "\nvllm==" in uv("pip", "compile", CHECKOUT / "pyproject.toml", *options)

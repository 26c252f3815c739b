"""The embedded model's files and folders. No model is loaded here."""

from contextlib import aclosing

import psutil
import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model import hub
from tacit_ls.model.client import ModelClient
from tacit_ls.model.rendezvous import Rendezvous
from tacit_ls.settings.schema import Settings


@pytest.mark.parametrize(
    ("weights", "is_whole"),
    [
        (["model"], True),
        (["best-of-n"], True),
        (["model-00001-of-00002.fp16", "model-00002-of-00002.fp16"], True),
        (["model-00001-of-00002"], False),
        ([], False),
    ],
)
def test_a_folder_counts_once_it_has_all_of_its_weights(write, project, weights, is_whole):
    for name in ("config.json", "tokenizer.json", *(f"{each}.safetensors" for each in weights)):
        write(name, "")

    assert hub.on_disk(str(project)) == (project if is_whole else None)


@pytest.mark.parametrize(
    ("blocked", "said"),
    [("cache", "needs to write in .*TACIT_HOME.*tacit setup"), ("logs", "cannot be downloaded")],
)
async def test_the_worker_needs_its_cache_folder_and_starts_without_its_logs(
    home, project, monkeypatch, blocked, said
):
    """That the model cannot be downloaded is the word of a worker that has started."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    home.mkdir()
    (home / blocked).write_text("A file, so that not even root can write in it.")
    settings = Settings(model=str(project), device="cpu")

    try:
        async with aclosing(ModelClient(settings, Home.find())) as client:
            with pytest.raises(TacitError, match=said):
                await client.model(Listener())
    finally:
        if worker := Rendezvous.of(Home.find(), str(project), "cpu").address():
            psutil.Process(worker.pid).kill()

import asyncio
import shutil
from contextlib import aclosing

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model.adapters import base_of, is_base, served_name
from tacit_ls.model.client import ModelClient
from tacit_ls.model.families import family_of
from tacit_ls.model.messages import Model
from tacit_ls.settings.schema import Settings
from tests.support.tiny_model import make_adapter


def connect(server, **settings):
    return aclosing(ModelClient(Settings(model_url=server.url, **settings), Home.find()))


@pytest.fixture
async def client(model):
    async with connect(model) as client:
        yield client


async def test_windows_that_load_an_adapter_at_once_share_one_copy(client, model, trained):
    folder = trained("ours")

    loaded = await asyncio.gather(*(client.load_adapter(folder, "scripted") for _ in range(3)))

    assert {each.name for each in loaded} == {*model.adapters} == {served_name(folder)}
    assert (await client.model(Listener())).name == "scripted"
    assert [await client.unload_adapter(folder) for _ in range(2)] == [True, False]
    assert model.adapters == {}


async def test_an_adapter_that_is_loaded_costs_one_look_at_the_list(client, model, trained):
    folder = trained("ours")
    await client.load_adapter(folder, "scripted")
    model.paths.clear()

    await client.load_adapter(folder, "scripted")

    assert model.paths == ["/v1/models"]


async def test_a_server_that_restarts_in_mid_task_gets_the_adapter_again(client, model, trained):
    adapted = await client.load_adapter(trained("ours"), "scripted")
    model.adapters.clear()
    model.will_reply("Here.")

    messages = [{"role": "user", "content": "Hello?"}]
    reply = await client.chat(adapted, messages, max_tokens=9, temperature=0, on_text=len)

    assert (reply.text, model.requests[-1]["model"]) == ("Here.", adapted.name)


def test_no_other_repository_or_training_shares_a_name_on_the_server(tmp_path):
    ours, theirs = (make_adapter(tmp_path / each / "style", "b") for each in ("ours", "theirs"))
    names = {served_name(ours), served_name(theirs)}

    assert len({*names, served_name(make_adapter(ours, "b", rank=8))}) == 3


@pytest.mark.parametrize(
    ("server", "advice"),
    [
        ({"loads_while_running": False}, "VLLM_ALLOW_RUNTIME_LORA_UPDATING=True"),
        ({"has_lora_enabled": False}, "without --enable-lora"),
        ({"max_lora_rank": 2}, "rank 4.* up to 2.*--max-lora-rank"),
        ({"sees": "/elsewhere"}, "TACIT_ADAPTERS_PATH"),
        ({"base": "another"}, "trained on scripted, and the model is another"),
        ({"cards": [{"id": "scripted", "meta": {"n_ctx": 999}}]}, "llama.cpp.*tacit train merge"),
        ({"cards": [{"id": "scripted"}], "loads_while_running": False}, "tacit train merge ours"),
    ],
)
async def test_a_server_that_cannot_load_it_is_told_how_to(client, model, trained, server, advice):
    vars(model).update(server)

    with pytest.raises(TacitError, match=advice):
        await client.load_adapter(trained("ours"), "scripted")


async def test_a_server_elsewhere_is_given_the_path_of_its_own_copy(model, trained, tmp_path):
    folder, model.sees = trained("ours"), tmp_path / "there"
    shutil.copytree(Home.find().adapters_folder, model.sees)

    async with connect(model, adapters_path=f"{model.sees}/") as client:
        await client.load_adapter(folder, "scripted")

    assert [*model.adapters.values()] == [f"{model.sees}/{folder.parent.name}/ours"]


@pytest.mark.parametrize(
    ("base", "adapter", "is_tiny", "family"),
    [
        ("Qwen/Qwen2.5-Coder-0.5B", "starcoder-style", True, "qwen"),
        ("meta/Llama-8B", "qwen-coder-135m", False, None),
    ],
)
async def test_an_adapter_is_judged_by_its_base(model, base, adapter, is_tiny, family):
    model.base, model.adapters = base, {adapter: "/adapters/x"}

    async with connect(model, model=adapter) as client:
        found = await client.model(Listener())

    assert (found.name, found.is_tiny, base_of(found)) == (adapter, is_tiny, base)
    assert getattr(family_of(*found.base_names), "name", None) == family


@pytest.mark.parametrize(
    ("name", "source", "fits"),
    [
        ("coder", "Qwen/Coder-7B", True),
        ("Qwen/Coder-7B-AWQ", None, True),
        ("coder", "/root/hub/models--Qwen--Coder-7B/snapshots/abc", True),
        ("/models/Coder-7B/", None, True),
        ("Qwen/Coder-7B", "/model", True),
        ("Qwen/Coder-7B-Instruct", None, False),
        ("Stranger/Coder-7B", None, False),
        ("Qwen/Coder-7B", "Qwen/Coder-32B", False),
    ],
)
def test_an_adapter_fits_its_base_under_any_name_and_no_other(name, source, fits):
    assert is_base("Qwen/Coder-7B", Model(name, 4096, source=source)) == fits

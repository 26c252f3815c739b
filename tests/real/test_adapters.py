"""Adapters on real weights: a tiny model's, and with `make test-vllm` a running vLLM's."""

import os
from contextlib import aclosing, suppress

import psutil
import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.memory.adapters import Adapter
from tacit_ls.model.adapters import base_of, served_name
from tacit_ls.model.client import ModelClient
from tacit_ls.model.rendezvous import Rendezvous
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.sources import load_settings
from tacit_ls.training import packing, serving
from tests.support.tiny_model import make_adapter, make_tiny_model

HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def shelf(project):
    return serving.open_shelf(Home.find(), project)


def shelve(shelf, name, base, **shape):
    make_adapter(shelf.folder(name), base, **shape)
    shelf.add(Adapter(name=name, base=base, rank=4))


def logits(model):
    import torch

    with torch.no_grad():
        return model(torch.tensor([[1, 504, 9690, 198]])).logits


@pytest.mark.timeout(300)
async def test_the_embedded_model_answers_as_asked_and_merged_weights_answer_alike(
    shelf, tmp_path, monkeypatch
):
    """One test, because each process that imports torch takes seconds."""
    from peft import PeftModel
    from transformers import AutoModelForCausalLM, AutoTokenizer

    base, out = str(make_tiny_model(tmp_path / "tiny")), tmp_path / "merged"
    shelve(shelf, "ours", base)
    shelve(shelf, "other", base, seed=1)
    shelve(shelf, "narrow", base, width=16)

    packing.merge(shelf, "ours", None, out, Listener())
    plain, merged = (AutoModelForCausalLM.from_pretrained(each) for each in (base, out))
    assert not logits(merged).allclose(logits(plain), atol=1e-2)
    adapted = PeftModel.from_pretrained(plain, shelf.folder("ours"))
    assert logits(merged).allclose(logits(adapted), atol=1e-4)
    assert "Hello" in AutoTokenizer.from_pretrained(out).apply_chat_template(HELLO, tokenize=False)
    with pytest.raises(TacitError, match="does not fit"):
        packing.merge(shelf, "narrow", None, tmp_path / "never", Listener())
    assert [
        each.name for each in tmp_path.glob("*") if "never" in each.name or "." in each.name
    ] == []

    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # More only wait for each other on so small a model.
    client = ModelClient(Settings(model=base, device="cpu"), Home.find())

    async def say(model):
        return (await client.chat(model, HELLO, max_tokens=6, temperature=0, on_text=len)).text

    try:
        model = await client.model(Listener())
        before = await say(model)
        ours, other = [await serving.load(client, shelf, n, Listener()) for n in ("ours", "other")]
        said = [await say(each) for each in (ours, other, model, ours)]
        assert len({*said}) == 3
        assert said[2:] == [before, said[0]]

        with pytest.raises(TacitError, match="does not fit"):
            await serving.load(client, shelf, "narrow", Listener())
        assert await client.unload_adapter(shelf.folder("other"))
        with pytest.raises(TacitError, match="does not have that model"):
            await say(other)
        assert [await say(model), await say(ours)] == [before, said[0]]
    finally:
        await client.aclose()
        if address := Rendezvous.of(Home.find(), base, "cpu").address():
            with suppress(psutil.NoSuchProcess):
                psutil.Process(address.pid).kill()


@pytest.mark.vllm
@pytest.mark.timeout(900)
async def test_vllm_loads_the_promoted_adapter_answers_an_edit_with_it_and_unloads_it(
    shelf, new_editor, edit_for_real, observations, tacit, monkeypatch
):
    """vLLM must be on this machine, and started as `tacit vllm --adapters` starts it."""
    from transformers import AutoConfig

    monkeypatch.setenv("TACIT_MODEL_URL", os.environ["VLLM_URL"])
    monkeypatch.setenv("TACIT_API_KEY", os.environ.get("VLLM_API_KEY", ""))
    monkeypatch.setenv("TACIT_TIMEOUT", "300")
    settings = load_settings(Home.find(), None).settings
    async with aclosing(ModelClient(settings, Home.find())) as client:
        base = base_of(await client.model(Listener()))
        config = AutoConfig.from_pretrained(base)
        shape = {"width": config.hidden_size, "layers": config.num_hidden_layers}
        shelve(shelf, "ours", base, strength=0.01, **shape)
        shelf.promote("ours", "For this test.")
        name = served_name(shelf.folder("ours"))
        try:
            await edit_for_real(await new_editor().start())

            assert name in await client.served()
            assert {(each["model"], each["details"]["arm"]) for each in observations()} == {
                (name, "ours")
            }
        finally:
            unloading = tacit("train", "unload", "ours")
        assert unloading.stdout == "Unloaded ours.\n"
        assert name not in await client.served()

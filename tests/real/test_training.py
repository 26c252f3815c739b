"""Training for real, a few steps at a time."""

import json
from functools import partial

import psutil
import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.memory.adapters import Adapter
from tacit_ls.training import job as jobs
from tacit_ls.training.serving import open_shelf
from tests.support.history import logging_edits, worked
from tests.support.tiny_model import make_tiny_model
from tests.training.conftest import suites as suites
from tests.training.test_run import TASK

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return make_tiny_model(tmp_path_factory.mktemp("tiny"), words=600)


@pytest.fixture
def lay_out(tiny, tmp_path):
    def lay_out(name, sft, dpo=(), base=tiny, **method):
        (folder := tmp_path / name).mkdir()
        job = jobs.Job(
            adapter=Adapter(name=name, base=str(base), rank=4),
            method=jobs.Method(learning_rate=0.01, **method),
            device="cpu",
            destination=folder / "adapter",
        )
        (folder / jobs.FILE).write_text(job.model_dump_json())
        for stage, rows in (("sft", sft), ("dpo", dpo)):
            jobs.rows_file(folder, stage).write_text("\n".join(map(json.dumps, rows)))
        return folder

    return lay_out


def said(role, text):
    return [{"role": role, "content": text}]


ROWS = [{"messages": said("user", f"Say {n}.") + said("assistant", str(n))} for n in range(8)]
PAIRS = [
    {
        "prompt": each["messages"][:1],
        "chosen": each["messages"][1:],
        "rejected": said("assistant", "No."),
    }
    for each in ROWS
]


def shuffled(file):
    """Each question with the next one's answer."""
    talks = [json.loads(line)["messages"] for line in file.read_text().splitlines()]
    pairs = zip(talks, [*talks[1:], talks[0]], strict=True)
    return "\n".join(json.dumps({"messages": [*one[:-1], other[-1]]}) for one, other in pairs)


def test_the_gate_promotes_a_few_steps_on_what_was_kept_and_refuses_them_on_shuffled_answers(
    project, home, tacit, suites, write, monkeypatch, tmp_path
):
    monkeypatch.setenv("TACIT_MODEL", SMALLEST)
    monkeypatch.setenv("TACIT_CONTEXT_WINDOW", "512")  # The base may ramble for as long as it can.
    worked(project, *logging_edits(range(10, 40)))
    tacit("train", "export", "--format", "sft", "--held-out", 0.33, "--out", tmp_path / "rows")
    rows = write("control.jsonl", shuffled(tmp_path / "rows" / "train.jsonl"))
    control = ["--no-history", "--add", rows, "--held-out", 0]
    method = ["--steps", 6, "--learning-rate", 0.002, "--no-dpo"]
    method += ["--suites", suites, "--tolerance", 1]
    try:
        done = tacit("train", "run", "--name", "control", *control, *method)
        assert done.returncode == 3, done.stdout + done.stderr
        assert "On 10 held-out requests" in done.stdout, done.stdout

        done = tacit("train", "run", "--name", "logs", "--held-out", 0.33, *method)
        assert "logs is promoted" in done.stdout, done.stdout + done.stderr

        monkeypatch.setenv("TACIT_LESSONS", "none")
        file = write("new.py", "def step_77(item_77):\n    pass\n")
        assert tacit("edit", "new.py", "report item 77", "--yes").returncode == 0
        assert file.read_text() == "def step_77(item_77):\n    log.info(item_77)\n"
    finally:
        for each in home.glob("cache/worker-*.json"):
            psutil.Process(json.loads(each.read_text())["pid"]).kill()
    folder = open_shelf(Home.find(), project).folder("logs")
    assert (folder / "loss.png").read_bytes().startswith(b"\x89PNG")
    assert not [*home.glob("cache/runs/*/*.jsonl")]


def test_a_training_that_is_interrupted_in_each_stage_ends_with_the_same_weights(lay_out):
    from safetensors.torch import load_file

    from tacit_ls.training.weights.fitting import fit

    def interrupt(stage, step, done):
        if step.endswith(stage) and done == 0.75:
            raise KeyboardInterrupt

    whole, broken = (lay_out(name, [*ROWS, TASK], PAIRS, steps=4) for name in ("whole", "broken"))
    fit(whole, Listener())
    notices = []
    for stage in ("SFT", "DPO"):
        with pytest.raises(KeyboardInterrupt):
            fit(broken, Listener(progress=partial(interrupt, stage), notice=notices.append))
        (broken / stage.lower() / "checkpoint-3").mkdir()  # As if it was killed while saving.
    fit(broken, Listener(notice=notices.append))

    assert notices == [f"Going on from {stage}'s step 2 of 4." for stage in ("SFT", "DPO")]
    one, other = (load_file(e / "adapter" / "adapter_model.safetensors") for e in (whole, broken))
    assert all(one[name].any() and one[name].allclose(other[name], atol=1e-6) for name in one)
    losses = json.loads((broken / "adapter" / "loss.json").read_text())
    assert [[step for step, _ in losses[each]] for each in ("sft", "dpo")] == [[1, 2, 3, 4]] * 2


def test_only_the_answer_counts_in_the_loss_with_the_model_in_four_bits(lay_out, monkeypatch):
    from tacit_ls.training.weights import fitting

    taught, kinds = set(), set()

    class Watched(fitting.SFTTrainer):
        def training_step(self, model, inputs, *more):
            kinds.update(type(each).__name__ for each in model.modules())
            labels = (each[each != -100] for each in inputs["labels"])
            taught.update(self.processing_class.decode(each).strip() for each in labels)
            return super().training_step(model, inputs, *more)

    monkeypatch.setattr(fitting, "SFTTrainer", Watched)
    fitting.fit(lay_out("four", ROWS, steps=2, qlora=True), Listener())

    assert taught == {f"{n}<|im_end|>" for n in range(8)}
    assert "Linear4bit" in kinds


def test_a_model_too_large_is_refused_with_the_numbers_before_its_weights_are_needed(
    lay_out, tiny, tmp_path
):
    from tacit_ls.training.weights.fitting import fit

    config = json.loads((tiny / "config.json").read_text())
    sizes = {"hidden_size": 2**17, "intermediate_size": 2**21}
    (tmp_path / "config.json").write_text(json.dumps(config | sizes))

    with pytest.raises(TacitError, match=r"1649\.\d+ billion.* needs about [\d.]+ GB.* GB free"):
        fit(lay_out("huge", ROWS, base=tmp_path), Listener())


def test_trl_trains_on_the_exported_files_as_they_are(project, tacit, write, tiny, tmp_path):
    import trl
    from datasets import load_dataset

    worked(project, *logging_edits(range(5)))
    other = json.loads(json.dumps(TASK).replace('"pattern": "x"', '"path": 1'))
    own = write("own.jsonl", f"{json.dumps(TASK)}\n{json.dumps(other)}")
    options = {"max_steps": 1, "use_cpu": True, "bf16": False, "per_device_train_batch_size": 2}
    for format in ("SFT", "DPO", "KTO"):
        out = tmp_path / format
        tacit("train", "export", "--format", format, "--out", out, "--add", own)
        rows = load_dataset(str(out), cache_dir=tmp_path / "cache")
        assert len(rows["test"]) == 1
        if format == "SFT":
            assert (
                rows["train"][0]["messages"][1]["tool_calls"] == TASK["messages"][1]["tool_calls"]
            )
        config = getattr(trl, f"{format}Config")(out / "trained", save_strategy="no", **options)
        trainer = getattr(trl, f"{format}Trainer")(
            str(tiny), args=config, train_dataset=rows["train"]
        )
        assert trainer.train().training_loss > 0

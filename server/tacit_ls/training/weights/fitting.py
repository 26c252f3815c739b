"""LoRA by SFT and then DPO. Each stage goes on from its last checkpoint."""

import json
import math
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    BitsAndBytesConfig,
    TrainerCallback,
    set_seed,
)
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.model.devices import choose_device, precision
from tacit_ls.training.examples import Example, examples_of
from tacit_ls.training.job import STAGES, Job, Stage, last_checkpoint, read_job, read_rows, state_in
from tacit_ls.training.weights import needs
from tacit_ls.training.weights.base import config_of, weights_of
from tacit_ls.training.weights.plot import plot_losses

_BATCH = 4
_SHORT_ROW_TOKENS = 512
_CHECKPOINTS = 10
_MOST_STEPS_UNSAVED = 100
# DPO moves a model far more for each step than SFT does.
_DPO_RATE = 0.05


@dataclass(frozen=True)
class _Plan:
    job: Job
    folder: Path
    device: str
    at_once: int
    recomputes: bool
    """Whether the backward pass works out activations again: a third slower, in far less memory."""


def fit(folder: Path, listener: Listener) -> None:
    job = read_job(folder)
    device, config = _device_for(job), config_of(job.adapter.base)
    _plan(job, folder, device, config, longest=0)  # Before gigabytes are downloaded for nothing.
    with PartialState(cpu=device == "cpu").local_main_process_first():
        weights = weights_of(job.adapter.base, listener)
    tokenizer = AutoTokenizer.from_pretrained(weights, trust_remote_code=False)
    window = getattr(config.get_text_config(), "max_position_embeddings", math.inf)
    sized = {stage: _examples(folder, stage, tokenizer, window, listener) for stage in STAGES}
    longest = max(size for each in sized.values() for size, _ in each)
    plan = _plan(job, folder, device, config, longest)

    listener.progress(f"Loading {job.adapter.base}", None)
    model, losses = _load(weights, plan), {}
    for stage in STAGES:
        if not sized[stage]:
            continue
        dataset = Dataset.from_list([each for _, each in sized[stage]], on_mixed_types="use_json")
        try:
            losses[stage] = _train(model, tokenizer, stage, dataset, plan, listener)
        except torch.OutOfMemoryError as error:
            message = "The GPU ran out of memory. Free some and --resume, or --restart with less."
            raise TacitError("too_little_memory", message) from error
    if PartialState().is_main_process:
        model.peft_config["default"].base_model_name_or_path = job.adapter.base
        model.save_pretrained(job.destination, ["default"], save_embedding_layers=False)
        (job.destination / "README.md").unlink(missing_ok=True)  # A form with nothing filled in.
        plot_losses(losses, job.destination)


def _device_for(job: Job) -> str:
    try:
        device = choose_device(job.device)
    except ValueError as error:
        raise TacitError("no_device", f"Tacit cannot train: {error}.") from error
    if job.method.gpus > 1 and (count := torch.cuda.device_count()) < job.method.gpus:
        message = f"--gpus is {job.method.gpus}, and torch sees {count} on this machine. Lower it."
        raise TacitError("no_device", message)
    if job.method.qlora and not find_spec("bitsandbytes"):
        raise TacitError("not_installed", "--qlora needs bitsandbytes: pip install bitsandbytes")
    return device


def _examples(
    folder: Path, stage: Stage, tokenizer: Any, window: float, listener: Listener
) -> list[tuple[int, Example]]:
    """Each with its number of tokens. Cutting a long one would teach stopping halfway."""
    if not tokenizer.chat_template:
        raise TacitError("no_template", "This model has no chat template. Train an instruct model.")
    takes_tools = "tools" in str(tokenizer.chat_template)

    def size(example: Example) -> int:
        tools = json.loads(example.get("tools", "[]")) or None
        answers = (
            example[each] for each in ("completion", "chosen", "rejected") if each in example
        )
        texts = ([*example["prompt"], *answer] for answer in answers)
        return max(len(tokenizer.apply_chat_template(e, tools=tools)["input_ids"]) for e in texts)

    rows = read_rows(folder, stage)
    sized = [(size(e), e) for row in rows for e in examples_of(row, takes_tools=takes_tools)]
    kept = [each for each in sized if each[0] <= window]
    too_long = f"{len(sized) - len(kept)} of {len(sized)} {stage.upper()} examples are longer than "
    too_long += f"the model's window of {window} tokens"
    if stage == "sft" and not kept:
        raise TacitError("too_little_data", f"{too_long}. Train a model with a longer one.")
    if len(kept) < len(sized):
        listener.notice(f"{too_long}, and are left out.")
    return kept


def _plan(job: Job, folder: Path, device: str, config: Any, longest: int) -> _Plan:
    """The quickest way that fits."""
    free, width = needs.free_memory(device), precision(device).itemsize
    at_once = _BATCH if longest <= _SHORT_ROW_TOKENS else 1
    for recomputes in (False, True):
        # DPO reads both answers of a pair at once.
        found = needs.estimate(
            config, job, 2 * at_once * longest, width=width, recomputes=recomputes
        )
        # The estimate is rough, so the quicker way is taken only with room to spare.
        room = free if recomputes else free / 2
        if found.total <= room:
            return _Plan(job, folder, device, at_once, recomputes)
    raise needs.too_little(found, free, job, device, longest)


def _load(weights: Path, plan: _Plan) -> PeftModel:
    job, dtype = plan.job, precision(plan.device)
    four_bits = (
        BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=dtype,
        )
        if job.method.qlora
        else None
    )
    base = AutoModelForCausalLM.from_pretrained(
        weights,
        dtype=dtype,
        device_map={"": PartialState().device},
        quantization_config=four_bits,
        use_safetensors=True,
        trust_remote_code=False,
    )
    set_seed(job.method.seed)
    rank = job.adapter.rank
    lora = LoraConfig(
        task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear"
    )
    return get_peft_model(base, lora)


def _train(
    model: PeftModel,
    tokenizer: Any,
    stage: Stage,
    dataset: Dataset,
    plan: _Plan,
    listener: Listener,
) -> list[tuple[int, float]]:
    """Returns each step's loss."""
    checkpoint = last_checkpoint(plan.folder, stage)
    state = state_in(checkpoint) if checkpoint else {}
    if checkpoint and state["global_step"] >= state["max_steps"]:
        model.load_adapter(checkpoint, "default", is_trainable=True)
        return _losses(state["log_history"])
    if checkpoint:
        step = f"step {state['global_step']} of {state['max_steps']}"
        listener.notice(f"Going on from {stage.upper()}'s {step}.")
    options = _options(stage, len(dataset), plan)
    common = {"train_dataset": dataset, "processing_class": tokenizer}
    common["callbacks"] = [_Reporter(stage.upper(), listener)]
    if stage == "sft":
        trainer = SFTTrainer(model, args=SFTConfig(**options, completion_only_loss=True), **common)
    else:
        # A pair differs in a few tokens, and DPO alone would lower the chance of both answers.
        trainer = DPOTrainer(
            model, args=DPOConfig(**options, loss_type=["sigmoid", "sft"]), **common
        )
    trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    return _losses(trainer.state.log_history)


def _options(stage: Stage, examples: int, plan: _Plan) -> dict[str, Any]:
    method, dtype = plan.job.method, precision(plan.device)
    epochs = method.epochs if stage == "sft" else min(method.epochs, 1)
    steps = method.steps or math.ceil(epochs * examples / (_BATCH * method.gpus))
    return {
        "output_dir": str(plan.folder / stage),
        "max_steps": steps,
        "warmup_steps": steps // 10,
        "learning_rate": method.learning_rate * (1 if stage == "sft" else _DPO_RATE),
        "per_device_train_batch_size": plan.at_once,
        "gradient_accumulation_steps": _BATCH // plan.at_once,
        "gradient_checkpointing": plan.recomputes,
        "max_length": None,
        "use_cpu": plan.device == "cpu",
        "bf16": plan.device == "cuda" and dtype == torch.bfloat16,
        "fp16": plan.device == "cuda" and dtype == torch.float16,
        "ddp_find_unused_parameters": False,
        "seed": method.seed,
        "save_steps": min(max(steps // _CHECKPOINTS, 1), _MOST_STEPS_UNSAVED),
        "save_total_limit": 2,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "report_to": "none",
        "disable_tqdm": True,
    }


def _losses(history: list[dict[str, Any]]) -> list[tuple[int, float]]:
    return [(each["step"], float(each["loss"])) for each in history if "loss" in each]


class _Reporter(TrainerCallback):  # type: ignore[misc]
    def __init__(self, stage: str, listener: Listener) -> None:
        self._stage, self._listener = stage, listener

    def on_log(self, _: Any, state: Any, __: Any, logs: dict[str, Any], **___: Any) -> None:
        if not math.isfinite(float(logs.get("loss", 0))):
            raise TacitError(
                "training_failed",
                f"The loss stopped being a number at {self._stage}'s step {state.global_step}. "
                "Run again with --restart and a lower --learning-rate.",
            )
        self._listener.progress(f"Training by {self._stage}", state.global_step / state.max_steps)

"""A Llama with random weights that loads and trains in no time, and adapters for it."""

import json
from pathlib import Path

WORDS = "HuggingFaceTB/SmolLM2-135M-Instruct"
LAYERS = 2


def make_tiny_model(folder, *, width=32, seed=0, words=None) -> Path:
    """It has SmolLM2's tokenizer and chat template, and says nothing that makes sense.

    Most of a training step goes to its 49,152 words. With `words`, it has only about that many.
    """
    import torch
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    try:
        tokenizer = AutoTokenizer.from_pretrained(WORDS, local_files_only=True)
    except OSError:
        tokenizer = AutoTokenizer.from_pretrained(WORDS)
    if words:
        tokenizer = tokenizer.train_new_from_iterator([Path(__file__).read_text()], words)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=width,
        intermediate_size=2 * width,
        num_hidden_layers=LAYERS,
        num_attention_heads=2,
        num_key_value_heads=2,
        max_position_embeddings=4096,
        tie_word_embeddings=True,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    torch.manual_seed(seed)
    LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Path(folder)


def make_adapter(folder, base, *, width=32, layers=LAYERS, rank=4, strength=1.0, seed=0) -> Path:
    """peft's two files, with random weights on each layer's `q_proj` and `o_proj`, without torch.

    At the default strength it changes all that a tiny model says. A real model stays sane at 0.01.
    """
    import numpy
    from safetensors.numpy import save_file

    random, modules = numpy.random.default_rng(seed), ["q_proj", "o_proj"]
    weights = {
        f"base_model.model.model.layers.{layer}.self_attn.{module}.lora_{half}.weight": (
            random.normal(0, strength, shape).astype("float32")
        )
        for layer in range(layers)
        for module in modules
        for half, shape in (("A", (rank, width)), ("B", (width, rank)))
    }
    config = {
        "peft_type": "LORA",
        "task_type": "CAUSAL_LM",
        "base_model_name_or_path": str(base),
        "r": rank,
        "lora_alpha": rank,
        "target_modules": modules,
    }
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "adapter_config.json").write_text(json.dumps(config))
    save_file(weights, folder / "adapter_model.safetensors", {"format": "pt"})
    return folder

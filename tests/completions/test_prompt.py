from itertools import pairwise

import pytest

from tacit_ls.agent.completion.prompt import Cursor, build_prompt
from tacit_ls.agent.completion.site import Site
from tacit_ls.context.attachments import Attachment
from tacit_ls.model.families import FAMILIES, family_named, family_of
from tacit_ls.privacy.mask import Mask
from tacit_ls.syntax.languages import PYTHON
from tests.support.completing import shared_part
from tests.support.model_server import true_token_count

QWEN = family_named("qwen")
FILLER = "".join(f"def step{n}(items):\n    return items[{n}:]\n\n\n" for n in range(600))


def built(marked, family=QWEN, window=8000, related=(), start=None):
    text, offset = marked.replace("$0", ""), marked.index("$0")
    cursor = Cursor(text, offset, Site.at(text, offset, PYTHON), "shop/cart.py")
    return build_prompt(cursor, related, family, window, Mask(), start)


def text_of(prompt, family=QWEN):
    return family.prompt(prompt.gap.prefix, prompt.gap.suffix)


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("Qwen/Qwen2.5-Coder-32B-Instruct-AWQ", "qwen"),
        ("qwen2.5-coder:1.5b-base", "qwen"),
        ("QWEN3-8B", "qwen"),
        ("/data/embeddings/Qwen2.5-Coder-7B/", "qwen"),
        ("/hub/models--bigcode--starcoder2-3b/snapshots/0a1b", "starcoder"),
        ("deepseek-ai/DeepSeek-Coder-V2-Lite-Base", "deepseek"),
        ("codellama:7b-code", "codellama"),
        ("mistralai/Codestral-22B-v0.1", "codestral"),
        ("codellama/CodeLlama-34b-hf", None),
        ("codellama/CodeLlama-7b-Python-hf", None),
        ("deepseek-ai/DeepSeek-R1-Distill-Qwen-7B", None),
        ("Qwen/Qwen3-Embedding-0.6B", None),
        ("Qwen/Qwen2.5-VL-7B", None),
        ("HuggingFaceTB/SmolLM2-360M-Instruct", None),
    ],
)
def test_a_model_is_known_by_its_name(name, family):
    assert family_of(name) == (family and family_named(family))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda each: each.name)
def test_the_front_stays_while_a_function_is_typed(family):
    typed = "total = 0\n    for item in items:\n        total += item.price\n    return total"
    related, start, prompts = [Attachment("shop/item.py", "class Item:\n    price: int")], None, []
    for size in range(len(typed)):
        marked = f"{FILLER}def total(items):\n    {typed[:size]}$0\n\n\n{FILLER}"
        prompt = built(marked, family, related=related, start=start)
        start = prompt.start
        prompts.append(text_of(prompt, family))

    assert min(shared_part(*pair) for pair in pairwise(prompts)) >= 0.9
    assert "# shop/item.py\nclass Item:\n    price: int\n\n# shop/cart.py\n" in prompts[0]


@pytest.mark.parametrize("window", [512, 2048, 4096])
@pytest.mark.parametrize("filler", [FILLER, "x" * 50_000, "# 合計を計算する\n" * 5000])
def test_the_prompt_and_the_reply_fit_the_window(window, filler):
    related = [Attachment("big.py", filler), Attachment("small.py", "RATE = 2")]

    prompt = built(f"{filler}total = $0{filler}", window=window, related=related)

    assert true_token_count(text_of(prompt)) + prompt.gap.max_tokens <= window
    assert prompt.gap.prefix.endswith("total = ")
    assert "RATE = 2" in prompt.gap.prefix
    assert prompt.gap.suffix


def test_no_edge_of_the_window_lets_part_of_a_secret_through():
    rows = [
        f"MIIEvQ{n:02}ADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8c" for n in range(50)
    ]
    key = "\n".join(['KEY = """-----BEGIN PRIVATE KEY-----', *rows, '-----END PRIVATE KEY-----"""'])
    line = 'password = "hunter2-hunter2"'
    for gap in range(0, 4200, 97):
        for padding in ("x = 1\n" * (gap // 6), "1," * (gap // 2)):
            marked = f"{FILLER}{key}\n{line};{padding}y = $0{padding[: gap // 16]};{line}\n{key}"

            text = text_of(built(marked))

            assert "ADANBg" not in text
            assert "hunt" not in text
            assert "ter2" not in text


def test_a_secret_from_the_top_of_a_long_file_is_masked_where_it_is_used():
    marked = f'PASSWORD = "hunter2-hunter2"\n{FILLER}log_in("bob", "hunter2-hunter2")\n$0'

    assert "hunter2" not in text_of(built(marked))


@pytest.mark.parametrize("marked", ['password = "hunt$0er2-x"\n', 'password = "hunter2$0\n'])
def test_there_is_no_prompt_inside_a_secret(marked):
    assert built(marked) is None

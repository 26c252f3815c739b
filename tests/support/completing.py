"""Asking the fake editor for ghost text, and taking it."""

QWEN = "Qwen/Qwen2.5-Coder-7B"


def can_fill(model, name=QWEN, **card):
    model.cards = [{"id": name, "owned_by": "vllm", "max_model_len": model.window, **card}]


def ask(editor, *, invoked=False, **context):
    """The request itself, sent at once."""
    params = {
        "textDocument": {"uri": editor.uri},
        "position": editor.range["end"],
        "context": {"triggerKind": 1 if invoked else 2, **context},
    }
    return editor.request("textDocument/inlineCompletion", params)


async def complete(editor, **options):
    return next(iter((await ask(editor, **options))["items"]), None)


async def ghost_text(editor, **options):
    item = await complete(editor, **options)
    return item and item["insertText"]


def press(editor, text, closing=""):
    """At the cursor, as one change. `closing` is what the editor adds after the cursor."""
    at = editor._offset(editor.text, editor.range["end"])
    editor.type(at, at, text + closing)
    editor.range = editor._range(editor.text, at + len(text), at + len(text))


def take(editor, item):
    start, end = (editor._offset(editor.text, item["range"][edge]) for edge in ("start", "end"))
    editor.type(start, end, item["insertText"])
    end = start + len(item["insertText"])
    editor.range = editor._range(editor.text, end, end)


def shared_part(earlier, later):
    """How much of a prompt a prefix cache would have from the one before."""
    pairs = enumerate(zip(earlier, later, strict=False))
    same = next((at for at, (one, other) in pairs if one != other), min(len(earlier), len(later)))
    return same / len(later)

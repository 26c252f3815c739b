"""Tasks of our own making, in the public sets' shapes."""

IMPORTS = "from typing import List\n\n\n"
HELPER = "def is_even(n: int) -> bool:\n    return n % 2 == 0\n\n\n"
HEAD = "def remove_odd(numbers: List[int]) -> List[int]:\n"
DOCSTRING = '    """Only the even ones.\n    >>> remove_odd([1, 2])\n    [2]\n    """\n'
PROMPT = IMPORTS + HELPER + HEAD + DOCSTRING
BODY = "    return [n for n in numbers if is_even(n)]\n"
BUGGY = "    return [n for n in numbers if not is_even(n)]\n"
CHECK = "def check(candidate):\n    assert candidate([1, 2, 4]) == [2, 4]\n"


def humaneval(number=0):
    return {
        "task_id": f"Own/{number}",
        "prompt": PROMPT,
        "entry_point": "remove_odd",
        "canonical_solution": BODY,
        "test": CHECK,
    }


def bfcl(id, words="How warm is it in Oslo?"):
    properties = {"city": {"type": "string"}, "above": {"type": "float"}}
    parameters = {"type": "dict", "properties": properties, "required": ["city"]}
    return {
        "id": id,
        "question": [[{"role": "user", "content": words}]],
        "function": [{"name": "weather.get", "description": "Today's.", "parameters": parameters}],
    }

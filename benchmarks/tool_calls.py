"""Whether calls written as text are read back exactly: `python -m benchmarks.tool_calls PATH`.

PATH is the folder of the Berkeley Function Calling Leaderboard's data, with `possible_answer/` in
it. Every accepted value of every argument is written in each shape, and must come back with its
type. Then prose must give no call: the irrelevance set's questions and definitions, each answer
as a mention, and the Markdown with JSON in it under each `--prose` folder.
"""

import argparse
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tacit_ls.agent.loop.reading import read_calls
from tacit_ls.errors import TacitError
from tacit_ls.training.evaluation.suites import files_of
from tacit_ls.training.evaluation.suites.bfcl import Question, questions_in

Call = dict[str, Any]
Case = tuple[str, dict[str, Any], list[Call]]


def as_function(call: Call) -> str:
    parameters = (
        f"<parameter={key}>\n{value if isinstance(value, str) else json.dumps(value)}\n</parameter>"
        for key, value in call["arguments"].items()
    )
    return "\n".join([f"<function={call['name']}>", *parameters, "</function>"])


def each(form: str, write: Callable[[Call], str] = json.dumps) -> Callable[[list[Call]], str]:
    return lambda calls: "\n".join(form.format(write(call)) for call in calls)


def as_openai(call: Call) -> str:
    function = call | {"arguments": json.dumps(call["arguments"])}
    return json.dumps({"id": "call_1", "type": "function", "function": function})


def as_llama(call: Call) -> str:
    return json.dumps({"name": call["name"], "parameters": call["arguments"]}, ensure_ascii=False)


SHAPES: dict[str, Callable[[list[Call]], str]] = {
    "bare JSON": each("{}"),
    "a JSON list": lambda calls: json.dumps(calls, indent=2),
    "fenced JSON": each("```json\n{}\n```", lambda call: json.dumps(call, indent=2)),
    "fenced, between words": each("I'll look that up:\n```json\n{}\n```\nThat should settle it."),
    "<tools>": each("<tools>\n{}\n</tools>"),
    "<tool_call>": each("<tool_call>\n{}\n</tool_call>"),
    "<tool_call>, not closed": each("<tool_call>\n{}"),
    "<function=>": each("{}", as_function),
    "<function=> in <tool_call>": each("<tool_call>\n{}\n</tool_call>", as_function),
    "Python literals": each("{}", repr),
    "arguments as a string": each("{}", as_openai),
    "[TOOL_CALLS]": lambda calls: f"[TOOL_CALLS] {json.dumps(calls)}</s>",
    "<|python_tag|>": lambda calls: f"<|python_tag|>{'; '.join(map(as_llama, calls))}<|eom_id|>",
}
MENTIONS = (
    "You could send {} to do so.",
    "The request is `{}`.",
    "```python\nrequest = {}\n```",
    "A call looks like this:\n```json\n{}\n```\nThe server then runs the tool.",
)


def chosen(value: Any, turn: int) -> Any:
    """An answer lists the accepted values of each key, in which "" means leaving the key out."""
    if isinstance(value, list):
        return [chosen(item, turn) for item in value]
    if not isinstance(value, dict):
        return value
    accepted = {key: each if isinstance(each, list) else [each] for key, each in value.items()}
    picks = {key: each[min(turn, len(each) - 1)] for key, each in accepted.items() if each}
    return {key: chosen(pick, turn) for key, pick in picks.items() if pick != ""}


def cases(questions: list[Question]) -> Iterator[Case]:
    for question in filter(lambda each: each.answers, questions):
        answers = question.answers
        turns = max((len(each) for _, keys in answers for each in keys.values()), default=1)
        for turn in range(turns):
            calls = [{"name": name, "arguments": chosen(keys, turn)} for name, keys in answers]
            yield question.id, question.schemas, calls


def misread(case: Case, write: Callable[[list[Call]], str]) -> list[str]:
    label, schemas, calls = case
    read = read_calls(write(calls), schemas)[1]
    # As text, because 1, 1.0 and True are equal.
    got = [
        call.fault or json.dumps({"name": call.name, "arguments": call.arguments}) for call in read
    ]
    if len(got) != len(calls):
        return [f"{label}: {len(got)} calls for {len(calls)}"] * len(calls)
    pairs = zip(map(json.dumps, calls), got, strict=True)
    return [f"{label}: {wanted} came back as {given}" for wanted, given in pairs if wanted != given]


def contradicts_its_schema(case: Case) -> bool:
    """In `<parameter=>`, only the schema tells `true` from "true", so no reader can have both."""
    _, schemas, calls = case
    return any(
        schemas[call["name"]]["properties"].get(key, {}).get("type") == "string"
        and not isinstance(value, str)
        for call in calls
        for key, value in call["arguments"].items()
    )


def irrelevant(questions: list[Question]) -> Iterator[tuple[str, dict[str, Any], str]]:
    for question in filter(lambda each: not each.answers, questions):
        functions = question.functions
        wrapped = "\n".join(json.dumps({"type": "function", "function": f}) for f in functions)
        for text in (
            *(message["content"] for message in question.messages),
            json.dumps(functions[0]),
            f"```json\n{json.dumps(functions, indent=2)}\n```",
            f"<tools>\n{wrapped}\n</tools>",
        ):
            yield question.id, question.schemas, text


def markdown(folders: list[Path]) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each section is a reply. To make it hard, every `name` in the file is a tool's name."""
    texts = {
        file.read_text("utf-8", "replace"): file
        for folder in folders
        for file in folder.rglob("*.md")
        if file.is_file()
    }
    for text, file in texts.items():
        names = re.findall(r"""name["']?: *["']([^"'\n]+)""", text)
        schemas = {name: {"properties": {"path": {}}, "required": ["path"]} for name in names}
        for section in re.split(r"(?m)^(?=#+ )", text):
            if re.search(r"""\{\s*["']?\w+["']?\s*:""", section):
                yield str(file), schemas, section


def measure(questions: list[Question], prose: list[Path], *, verbose: bool) -> bool:
    answers = list(cases(questions))
    total = sum(len(calls) for _, _, calls in answers)
    distinct = sum({label: len(calls) for label, _, calls in answers}.values())
    print(f"{distinct} calls, {total} with their other accepted values")
    faults = []
    for shape, write in SHAPES.items():
        wrong = [(case, each) for case in answers for each in misread(case, write)]
        print(f"{shape}: {total - len(wrong)} of {total} read back exactly")
        for case, fault in wrong:
            if shape.startswith("<function=>") and contradicts_its_schema(case):
                print(f"  {case[0]}: its answer is not the string that its schema asks for")
            else:
                faults.append(f"{shape}, {fault}")
    mentions = [
        (label, schemas, form.format(json.dumps(calls[0])))
        for label, schemas, calls in answers
        for form in MENTIONS
    ]
    for kind, texts in (
        ("irrelevance", list(irrelevant(questions))),
        ("mentions", mentions),
        ("Markdown", list(markdown(prose))),
    ):
        taken = [label for label, schemas, text in texts if read_calls(text, schemas)[1]]
        print(f"{kind}: {len(taken)} of {len(texts)} taken for a call")
        faults += [f"{kind}, {each}" for each in taken]
    if verbose:
        print(*(f"  {each}\n" for each in faults), sep="", end="")
    return not faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--prose", type=Path, nargs="+", default=[], help="folders with Markdown")
    parser.add_argument("--verbose", action="store_true", help="show what was misread")
    arguments = parser.parse_args()
    try:
        questions = [
            each for file in files_of("bfcl", arguments.path) for each in questions_in(file)
        ]
    except TacitError as error:
        parser.error(error.message)
    raise SystemExit(not measure(questions, arguments.prose, verbose=arguments.verbose))


if __name__ == "__main__":
    main()

"""Prints where jedi says that a sample of a Python repository's calls lead, as JSON lines."""

import ast
import json
import random
import sys
from pathlib import Path

import jedi

CALLS_TRIED = 3000


def main(root: Path) -> None:
    calls = []
    for path in sorted(root.rglob("*.py")):
        try:
            tree = ast.parse(path.read_bytes())
        except SyntaxError:
            continue
        callees = (each.func for each in ast.walk(tree) if isinstance(each, ast.Call))
        named = (each for each in callees if isinstance(each, ast.Name | ast.Attribute))
        calls += [(path, each.end_lineno, each.end_col_offset) for each in named]
    project, scripts = jedi.Project(root, added_sys_path=[str(root / "src")]), {}
    for path, line, column in sorted(random.Random(1).sample(calls, min(CALLS_TRIED, len(calls)))):
        if path not in scripts:
            scripts = {path: jedi.Script(path=path, project=project)}
        try:
            found = scripts[path].goto(line, column, follow_imports=True)
        except (ValueError, RecursionError, AttributeError):
            continue
        places = [
            [str(each.module_path), each.line]
            for each in found
            if each.module_path and each.type in ("function", "class")
        ]
        print(json.dumps({"file": str(path), "line": line, "definitions": places}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

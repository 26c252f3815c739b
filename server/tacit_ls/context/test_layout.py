"""Where a file's tests belong, going by where the project keeps its other tests."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath as Name

from tacit_ls.syntax.languages import Language, language_of
from tacit_ls.text.edits import common_edges

_TEST_STEM = re.compile(r"tests?_(.+)|(.+?)(?:[._-](?:test|spec)s?|(?<=[a-z\d])(?:Tests?|Spec))")
_TEST_FOLDER = re.compile(r"(?i)_*(?:.*\.)?(?:tests?|specs?)_*")

_SUFFIX_OF_TESTS = {".h": ".cpp", ".hpp": ".cpp", ".hh": ".cc", ".pyi": ".py"}


@lru_cache(maxsize=4096)
def is_test_file(name: str) -> bool:
    path = Name(name)
    in_a_test_folder = any(map(_TEST_FOLDER.fullmatch, path.parent.parts))
    return in_a_test_folder or _subject_stem(path) is not None


def tests_near(name: str, files: Sequence[str]) -> list[Name]:
    """The project's test files in the same language, nearest first."""
    source, family = Name(name), _family(name)
    tests = [Name(each) for each in files if is_test_file(each) and _family(each) == family]
    # A test folder holds fixtures and helpers too, which are not named like tests.
    named = [test for test in tests if _subject_stem(test)]
    helpers = ("__init__", "conftest", "helper", "helpers", "spec_helper", "utils")
    tests = named or [test for test in tests if test.stem not in helpers]
    return sorted(tests, key=lambda test: (-_closeness(source, test), len(test.parts), test))


def test_file_for(name: str, files: Sequence[str]) -> str:
    source, family = Name(name), _family(name)
    if is_test_file(name):
        return name
    if family == "go":
        return str(source.with_stem(f"{source.stem}_test"))
    if family == "rust":
        outside = (f"tests/{source.stem}{end}.rs" for end in ("", "_test", "_tests"))
        return next((each for each in outside if each in files), name)

    sources: dict[str, list[Name]] = {}
    for each in {*files, name}:
        if _family(each) == family and not is_test_file(each):
            sources.setdefault(Name(each).stem.lower(), []).append(Name(each))
    tests = tests_near(name, files)
    subjects = {test: _subjects(test, sources) for test in tests}
    if own := [test for test in tests if source in subjects[test]]:
        return str(own[0])
    if family == "python" and (django := str(source.with_name("tests.py"))) in files:
        return django
    if not tests:
        return str(_usual_place(source, family, files))
    model = next((test for test in tests if subjects[test]), tests[0])
    return str(_folder_like(model, subjects[model], source) / _name_like(model, source))


def _family(name: str) -> str:
    language = language_of(name)
    if language and language.family == "jvm":  # Java's tests are no model for Kotlin's.
        return language.name
    return language.family if language else Name(name).suffix


def _subject_stem(test: Name) -> str | None:
    match = _TEST_STEM.fullmatch(test.stem)
    return match and (match[1] or match[2])


def _subjects(test: Name, sources: dict[str, list[Name]]) -> list[Name]:
    """The file that a test is named after. Of several with that name, the nearest."""
    named = sources.get((_subject_stem(test) or test.stem).lower(), [])
    nearest = max((_closeness(each, test) for each in named), default=0)
    return sorted(each for each in named if _closeness(each, test) == nearest)


def _closeness(source: Name, test: Name) -> int:
    return len(set(source.parent.parts) & set(test.parent.parts))


def _name_like(model: Name, source: Name) -> str:
    subject = _subject_stem(model) or model.stem
    before, _, after = model.stem.rpartition(subject)
    return f"{before}{source.stem}{after}{_suffix(source)}"


def _suffix(source: Name) -> str:
    return _SUFFIX_OF_TESTS.get(source.suffix, source.suffix)


def _folder_like(model: Name, subjects: list[Name], source: Name) -> Name:
    """Go from `source` to its tests the way that the project goes from a subject to `model`."""
    if not any(_TEST_FOLDER.fullmatch(part) for part in model.parent.parts):
        return source.parent
    holder = model.parent.parent
    if holder != Name() and any(subject.parent == holder for subject in subjects):
        return source.parent / model.parent.name
    if subjects:
        tests, code = model.parent.parts, subjects[0].parent.parts
        mirrored, _ = common_edges(tests[::-1], code[::-1])
        tests_root, code_root = (
            Name(*tests[: len(tests) - mirrored]),
            Name(*code[: len(code) - mirrored]),
        )
        if source.is_relative_to(code_root) and (mirrored or "main" in code_root.parts):
            return tests_root / source.parent.relative_to(code_root)
    return model.parent


def _usual_place(source: Name, family: str, files: Sequence[str]) -> Name:
    language = language_of(source.name)
    folder, _, pattern = (language or Language).test_file.rpartition("/")
    if family == "ruby" and any(each == ".rspec" or each.startswith("spec/") for each in files):
        folder, pattern = "spec", "{}_spec"
    name = pattern.format(source.stem) + _suffix(source)
    if not folder:
        return Name(re.sub(r"(^|/)src/main(?=/|$)", r"\1src/test", str(source.parent))) / name
    if folder == "tests" and any(each.startswith("test/") for each in files):
        folder = "test"
    return Name(folder, name)

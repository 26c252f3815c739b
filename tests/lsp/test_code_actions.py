import pytest

from tests.support.editor import VS_CODE

ADD = "def add(a, b):\n    return a $0+ b\n"
TEST = "def test_add():\n    assert add(1, 2) == 3\n"


async def test_actions_need_no_model_and_can_be_filtered(editor, model):
    editor.open("calc.py", ADD)
    problem = {"range": editor.range, "message": "Bad sum"}

    assert len(await editor.actions()) == 6
    [fix] = await editor.actions([problem], only=["quickfix"])
    assert (fix["title"], fix["diagnostics"]) == ("Fix with Tacit: Bad sum", [problem])
    editor.open(".env", "A=$01\n")
    assert await editor.actions() == []
    assert model.paths == []


async def test_a_fix_tells_the_model_the_problem_and_arrives_as_a_notification(editor, model):
    editor.open("calc.py", "def add(a, b):\n    return a + $0c$0\n")
    model.will_write("def add(a, b):\n    return a + b")
    problem = {
        "range": editor.range,
        "message": "Undefined name `c`",
        "source": "ruff",
        "code": "F821",
    }

    await editor.choose("Fix", [problem])
    await editor.accept(editor.sent("tacit/suggestion")[0])

    assert "Undefined name `c` [ruff F821] (in `return a + c`)" in model.prompt
    assert editor.text == "def add(a, b):\n    return a + b\n"


async def test_document_changes_no_code_and_explain_changes_nothing(editor, model):
    editor.open("calc.py", ADD)
    model.will_write('def add(a, b):\n    """The sum."""\n    return b + a')
    model.will_reply("It adds.")

    await editor.accept(await editor.choose("Document"))
    explanation = await editor.choose("Explain")

    assert editor.text == 'def add(a, b):\n    """The sum."""\n    return a + b\n'
    assert explanation["reply"] == "It adds."
    assert "suggestion" not in explanation


@pytest.mark.parametrize("capabilities", [VS_CODE, {}], ids=["can create files", "cannot"])
async def test_tests_go_into_a_new_file_that_imports_the_real_function(
    new_editor, model, project, write, capabilities
):
    write("src/shop/calc.py", "")
    editor = await new_editor().start(capabilities)
    editor.open("src/shop/calc.py", ADD)
    model.will_write(f"def add(a, b):\n    return a + b\n\n{TEST}")

    suggestion = await editor.choose("Write tests")
    assert not (project / "tests").exists()
    await editor.accept(suggestion)

    assert editor.text_of("tests/test_calc.py") == f"from shop.calc import add\n\n\n{TEST}"
    assert "Use pytest" in model.prompt


async def test_tests_join_the_existing_class_and_replace_nothing(editor, model, write):
    old = "import unittest\n\nfrom calc import add\n\n\nclass AddTest(unittest.TestCase):\n    def test_one(self):\n        pass\n"
    two = "    def test_two(self):\n        self.assertEqual(add(1, 1), 2)\n"
    write("test/calc_test.py", old)
    editor.open("calc.py", ADD)
    model.will_write(old + "\n" + two)

    await editor.accept(await editor.choose("Write tests"))

    assert editor.text_of("test/calc_test.py") == f"{old}\n{two}"
    assert "Use unittest" in model.prompt


async def test_rust_tests_stay_in_their_file(editor, model):
    code = "fn one() -> u8 {\n    1\n}\n"
    tests = "#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn is_one() {\n        assert_eq!(one(), 1);\n    }\n}\n"
    editor.open("src/lib.rs", f"$0{code}")
    model.will_write(tests)

    await editor.accept(await editor.choose("Write tests"))

    assert editor.text == f"{code}\n{tests}"


async def test_tests_stay_in_their_own_package_and_take_a_free_name(editor, model, write):
    for package in ("one", "two"):
        write(f"{package}/pyproject.toml", "")
        write(f"{package}/src/calc.py", "")
    write("one/tests/test_calc.py", "")
    old = "from calc import add\n\n\ndef test_add():\n    assert add(0, 0) == 0\n"
    write("two/tests/unit/test_calc.py", old)
    editor.open("two/src/calc.py", ADD)
    model.will_write(TEST)

    await editor.accept(await editor.choose("Write tests"))

    assert (
        editor.text_of("two/tests/unit/test_calc.py")
        == f"{old}\n\n{TEST.replace('test_add', 'test_add_2')}"
    )

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.learning.given import Given
from tacit_ls.learning.shared import add_shared, read_shared, remove_shared
from tests.learning.test_rewrites import learn

RULE = '# ours\n[[lesson]]\nlanguage = "python"\nbefore = "print($A)"\nafter = "log.info($A)"\n'


@pytest.mark.parametrize(
    "corrections",
    [
        ("python", "print(a) ⇒ log(a)", "print(b, c) ⇒ log(b, c)"),
        ("python", "a: List[int] ⇒ a: list[int]", "b: List[A] ⇒ b: list[A]"),
        ("typescript", "let a: any ⇒ let a: unknown", "let b: any ⇒ let b: unknown"),
        ("javascript", "get(a) ⇒ await get(a)", "put(b) ⇒ await put(b)"),
        ("rust", "let a = f().unwrap(); ⇒ let a = f()?;", "g(b.unwrap()); ⇒ g(b?);"),
        ("php", "$a = sizeof($b); ⇒ $a = count($b);", "f(sizeof($c)); ⇒ f(count($c));"),
        ("java", "f(a.size() == 0); ⇒ f(a.isEmpty());", "x = b.size() == 0; ⇒ x = b.isEmpty();"),
    ],
)
def test_a_rule_is_read_back_as_it_was_written(corrections, project):
    [rule] = learn(*corrections)
    add_shared(project / "lessons.toml", [Given.of(rule)])
    [read] = (each.rewrite() for each in read_shared(project / "lessons.toml"))
    assert (read.before.key, read.before.holes(), read.after.key) == (
        rule.before.key,
        rule.before.holes(),
        rule.after.key,
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read_and_added_to_in_its_own_form(write, encoding):
    file = write("lessons.toml", RULE.replace("\n", "\r\n").encode(encoding))
    assert add_shared(file, [*read_shared(file), Given(note="Café")]) == 1
    assert [str(each) for each in read_shared(file)] == ["print($A) -> log.info($A)", "Café"]
    assert file.read_bytes().decode(encoding).startswith("# ours\r\n")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("before", "befor", "did you mean `before`"),
        ("[[lesson]]", "[lesson]", "[[lesson]]"),
        ("python", "cobol", "must be one of"),
        ('"print($A)"', "print", "not TOML"),
        ("print($A)", "$A", "besides its holes"),
    ],
)
def test_a_mistake_is_named(write, old, new, said):
    with pytest.raises(TacitError) as raised:
        read_shared(write("lessons.toml", RULE.replace(old, new)))
    assert said in raised.value.message


@pytest.mark.parametrize(
    "text",
    [
        '[[lessons]]\nnote = "One"\n',
        '[[Lesson]]\nnote = "One"',
        'lesson = [{note = "One"}]\n',
        'lessons = [{note = "One"}]\n',
    ],
)
def test_sharing_keeps_the_lessons_that_are_there_however_they_are_written(write, text):
    file = write("lessons.toml", text)

    add_shared(file, [Given(note="Two")])
    assert [each.note for each in read_shared(file)] == ["One", "Two"]

    remove_shared(file, Given(note="Two").id)
    assert [each.note for each in read_shared(file)] == ["One"]


def test_a_lesson_that_stands_twice_is_removed_twice(write):
    file = write("lessons.toml", f'{RULE}[[lesson]]\nnote = "One"\n{RULE}')

    remove_shared(file, read_shared(file)[0].id)

    assert [each.note for each in read_shared(file)] == ["One"]

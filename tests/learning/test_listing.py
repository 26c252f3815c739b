from contextlib import closing

from tacit_ls.assistant.lessons.archive import open_lessons
from tests.support.history import logging_edits, worked


def test_an_example_is_found_by_the_start_of_its_id(project):
    worked(project, *logging_edits([1]))

    with closing(open_lessons(project)) as lessons:
        [example] = [each for each in lessons.all() if each.kind == "example"]

        assert lessons.find(example.id[:5]) == example

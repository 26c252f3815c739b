import random

from tacit_ls.text.document import Document, join_lines
from tacit_ls.text.edits import LineEdit, apply_line_edits
from tacit_ls.text.rough import Difference


def test_all_outside_the_places_is_the_same_and_far_apart_edits_stay_apart():
    chance = random.Random(1)
    for _ in range(40):
        old = [f"line {number}" * chance.randrange(3) for number in range(5000)]
        new = [*old]
        for _ in range(chance.randrange(5)):
            at = chance.choice([0, len(new), chance.randrange(len(new))])
            new[at : at + chance.randrange(3)] = ["", "typed"][: chance.randrange(3)]

        found = Difference.of(Document("", join_lines(old)), Document("", join_lines(new)))

        edits = [LineEdit(was, tuple(now.of(new))) for was, now in found.places]
        assert apply_line_edits(old, edits) == new
        assert found.size < 200

"""A lesson as it may be shown to a team. Both the member's machine and the server do this."""

from tacit_ls.errors import TacitError
from tacit_ls.learning.given import Given
from tacit_ls.memory.observation import Observation
from tacit_ls.privacy.mask import Mask
from tacit_ls.privacy.personal import strip

_LONGEST = 8000


def stripped(given: Given, mask: Mask) -> Given:
    if given.note:
        note = strip(given.note, mask, is_code=False).strip()
        try:
            return Given(note=note)
        except ValueError:
            message = "Without secrets and personal data this note is empty or too long. Reword it."
            raise TacitError("bad_lesson", message) from None
    limits = (*given.names.items(), *given.kinds.items())
    texts = [
        *(given.before, given.after, *given.imports, *given.import_folders),
        *(*given.only, *given.never, *given.needs),
        *(each for name, values in limits for each in (name, *values)),
    ]
    if sum(len(each) + 1 for each in texts) > _LONGEST:
        raise TacitError("bad_lesson", f"This rewrite is over {_LONGEST} characters. Shorten it.")
    if any(strip(each, mask) != each for each in texts):
        raise TacitError(
            "bad_lesson",
            "This rewrite holds a secret or personal data, and would write other code without it. "
            "Put a hole such as $A in its place, or say it in a note.",
        )
    return given


def stripped_observation(seen: Observation, mask: Mask) -> Observation:
    """Without its prompt, which quotes other files."""
    bare = seen.model_copy(update={"prompt": None, "repository": ""})
    bare.masked(mask.hide)  # So that a secret in a later field is known in an earlier one.
    names = {
        name: value and strip(value, mask)
        for name, value in (("path", seen.path), ("branch", seen.branch), ("model", seen.model))
    }
    return bare.masked(lambda text: strip(text, mask)).model_copy(update=names)

"""What the agent keeps between the turns of one conversation."""

from dataclasses import dataclass, field

from tacit_ls.agent.loop.history import History
from tacit_ls.assistant.tasks.checkpoints import Checkpoint
from tacit_ls.privacy.mask import Mask
from tacit_ls.review.batches import Batch


@dataclass(eq=False)
class Workbench:
    conversation: str
    history: History = field(default_factory=History)
    mask: Mask = field(default_factory=Mask)
    """One for all turns, since the history holds its placeholders."""
    pins: set[str] = field(default_factory=set)
    batch: Batch | None = None
    """The last that was offered. The next turn starts from what is still pending of it."""
    checkpoints: list[Checkpoint] = field(default_factory=list)
    unfinished: Checkpoint | None = None
    """The edits of a turn that was stopped, which the next one takes up."""
    is_busy: bool = False

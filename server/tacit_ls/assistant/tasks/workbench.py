"""What the agent keeps between the turns of one conversation."""

from dataclasses import dataclass, field

from tacit_ls.agent.loop.history import History
from tacit_ls.privacy.mask import Mask
from tacit_ls.review.batches import Batch
from tacit_ls.tools.sight import Sight
from tacit_ls.workspace.checkpoints import Checkpoint


@dataclass(eq=False)
class Workbench:
    conversation: str
    history: History = field(default_factory=History)
    mask: Mask = field(default_factory=Mask)
    """One for all turns, since the history holds its placeholders."""
    pins: set[str] = field(default_factory=set)
    sight: Sight = field(default_factory=Sight)
    batch: Batch | None = None
    """The last that was offered. The next turn starts from what is still pending of it."""
    checkpoints: list[Checkpoint] = field(default_factory=list)
    unfinished: Checkpoint | None = None
    """The edits of a turn that was stopped, which the next one takes up."""
    is_busy: bool = False

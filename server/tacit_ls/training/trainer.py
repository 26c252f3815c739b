"""One repository's way from what was kept to an adapter that answers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tacit_ls.agent.call import Call
from tacit_ls.assistant.models import Models
from tacit_ls.errors import TacitError
from tacit_ls.extras import require_extra
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.memory.adapters import Adapter, Shelf
from tacit_ls.model.adapters import base_of
from tacit_ls.model.hub import located
from tacit_ls.privacy.mask import Mask
from tacit_ls.training.bench import Bench
from tacit_ls.training.data.dataset import Dataset, Datasets, Recipe
from tacit_ls.training.data.rows import Format, Row
from tacit_ls.training.job import LOSS_PLOT, Job, Method, Stage
from tacit_ls.training.judging import Gate, Terms
from tacit_ls.training.past import Past
from tacit_ls.training.serving import open_shelf

LEAST_ROWS, LEAST_PAIRS = 20, 8
# For the prompts that an export has to build. No server is asked for its own.
_WINDOW = 32768


@dataclass(frozen=True)
class Order:
    recipe: Recipe
    method: Method
    rank: int = 16
    name: str | None = None
    base: str | None = None
    """The weights to train, if not those that the server names."""
    has_dpo: bool = True
    restarts: bool = False


class Trainer:
    def __init__(self, past: Past, models: Models, listener: Listener) -> None:
        self._past, self._models, self._listener = past, models, listener
        self._bench = Bench(past.home, past.workspace.root)

    @property
    def shelf(self) -> Shelf:
        return open_shelf(self._past.home, self._past.workspace.root)

    async def export(self, format: Format, recipe: Recipe) -> Dataset:
        datasets = await self._datasets(recipe)
        return await asyncio.to_thread(datasets.of, format)

    async def run(self, order: Order | None, terms: Terms | None) -> Adapter:
        """Without an Order, the interrupted training goes on. Without Terms, there is no gate."""
        require_extra("train", "accelerate", "datasets", "matplotlib", "peft", "torch", "trl")
        with self._bench.taken():
            if order:
                job, rows = await self._plan(order)
            else:
                job, rows = self._interrupted(), None
            # Now, so that a wrong path is not found out after hours of training.
            gate = await self._gate(terms) if terms else None
            if rows:
                self._lay_out(job, rows, gate)
            if gate is None:
                self._listener.notice("Without --suites there is no gate, so nothing is promoted.")
            await self._bench.work(job, self._listener)
            self.shelf.add(job.adapter)
            self._listener.notice(f"Trained. The loss is plotted in {job.destination / LOSS_PLOT}")
            self._bench.clear()
        name = job.adapter.name
        try:
            return await gate.judge(name) if gate else job.adapter
        except TacitError as error:
            more = f"{name} is trained, and `tacit train gate {name}` tries it again."
            raise TacitError(error.code, f"{error.message} {more}") from error

    async def judge(self, name: str, terms: Terms) -> Adapter:
        self.shelf.get(name)  # A wrong name is refused before any model is started.
        gate = await self._gate(terms)
        return await gate.judge(name)

    def _interrupted(self) -> Job:
        if (job := self._bench.unfinished()) is None:
            message = "No training was interrupted here after a checkpoint. Leave out --resume."
            raise TacitError("nothing_to_resume", message)
        return job

    async def _plan(self, order: Order) -> tuple[Job, dict[Stage, list[Row]]]:
        if not order.restarts and (earlier := self._bench.unfinished()):
            raise TacitError(
                "training_unfinished",
                f"The training of {earlier.adapter.name} was interrupted. Give --resume to go on "
                "with it, or --restart to throw it away.",
            )
        name = order.name or f"{datetime.now():%Y%m%d-%H%M%S}"
        shelf = self.shelf
        if shelf.find(name):
            message = f"There is an adapter called {name} already. Give --name another."
            raise TacitError("adapter_exists", message)
        destination, rows = shelf.folder(name), await self._rows(order)
        if order.base:
            base = located(order.base)  # Training runs in another folder than this command.
        else:
            base = base_of((await self._call_to_the_base()).model)
        trained = [each for stage in rows.values() for each in stage]
        adapter = Adapter(
            name=name,
            base=base,
            rank=order.rank,
            trained_until=max((each.time for each in trained if each.time), default=None),
            trained_on=tuple(sorted({each.fingerprint for each in trained})),
        )
        device = (await self._models.settings(self._listener)).settings.device
        job = Job(adapter=adapter, method=order.method, device=device, destination=destination)
        return job, rows

    def _lay_out(self, job: Job, rows: dict[Stage, list[Row]], gate: Gate | None) -> None:
        if gate:
            gate.admit(job.adapter)
        self._bench.lay_out(job, rows)
        self._listener.notice(
            f"Training {job.adapter.name} on {job.adapter.base}: {len(rows['sft'])} rows by SFT"
            + (f", then {len(rows['dpo'])} pairs by DPO." if rows["dpo"] else ".")
        )

    async def _rows(self, order: Order) -> dict[Stage, list[Row]]:
        datasets = await self._datasets(order.recipe)
        sft = await asyncio.to_thread(datasets.of, "sft")
        if len(sft.train) < LEAST_ROWS:
            raise TacitError(
                "too_little_data",
                f"Training needs at least {LEAST_ROWS} rows, and there are {len(sft.train)}, with "
                f"{len(sft.test)} more held out and {sft.dropped.total()} dropped. Work with Tacit "
                "for longer, or add rows with --from-git or --add. `tacit train export` says why "
                "rows are dropped.",
            )
        pairs = (await asyncio.to_thread(datasets.of, "dpo")).train if order.has_dpo else []
        if order.has_dpo and len(pairs) < LEAST_PAIRS:
            needed = f"DPO needs {LEAST_PAIRS} corrections, and there are {len(pairs)}"
            self._listener.notice(f"{needed}, so it is left out.")
        return {"sft": sft.train, "dpo": pairs if len(pairs) >= LEAST_PAIRS else []}

    async def _datasets(self, recipe: Recipe) -> Datasets:
        call = await self._models.rehearsal(_WINDOW)
        return Datasets(self._past, recipe, call, self._listener.progress)

    async def _gate(self, terms: Terms) -> Gate:
        return Gate(self._past, self.shelf, await self._call_to_the_base(), terms)

    async def _call_to_the_base(self) -> Call:
        """`Models.call` would go to the promoted adapter."""
        client = self._models.client(await self._models.settings(self._listener))
        model = await client.model(self._listener)
        return Call(client, model, Mask(client.settings.secrets), self._listener)


@asynccontextmanager
async def open_trainer(folder: Path, listener: Listener) -> AsyncIterator[Trainer]:
    past = Past(Home.find(), folder)
    models = Models(past.home, past.workspace.root, editor_settings=lambda: ())
    try:
        yield Trainer(past, models, listener)
    finally:
        await models.close()

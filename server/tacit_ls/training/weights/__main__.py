"""Does the Job in the folder that it is given, and tells of it on stdout."""

import os
import sys
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.training.job import News


def main(folder: Path) -> int:
    channel, sys.stdout = sys.stdout.buffer, sys.stderr  # Libraries print too.

    def tell(news: News) -> None:
        # This fails once the command is gone, which ends a training that nobody waits for.
        channel.write(news.model_dump_json().encode() + b"\n")
        channel.flush()

    listener = Listener(
        progress=lambda text, done: tell(News(kind="progress", text=text, done=done)),
        notice=lambda text: tell(News(kind="notice", text=text)),
    )
    try:
        from tacit_ls.training.weights.fitting import fit

        fit(folder, listener if os.environ.get("RANK", "0") == "0" else Listener())
    except TacitError as error:
        tell(News(kind="error", text=error.message, code=error.code))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

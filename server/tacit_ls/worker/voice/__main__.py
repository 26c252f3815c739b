"""Does one job at a time, until its input closes. `model/voice_process.py` is the other end."""

import json
import os
import sys
from collections.abc import Callable
from typing import Any, BinaryIO

from tacit_ls.errors import TacitError


def main() -> None:
    # ONNX Runtime reports to its makers unless told not to before it is imported.
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    # Half of the cores stay free for the node's streams.
    os.environ.setdefault("OMP_NUM_THREADS", str(min(max((os.cpu_count() or 1) // 2, 1), 8)))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not be read as an answer.
    _serve(sys.argv[1], sys.argv[2], sys.stdin.buffer, answers)
    os._exit(0)  # Unloading torch takes a second.


def _serve(sense: str, model: str, jobs: BinaryIO, answers: BinaryIO) -> None:
    def send(fields: dict[str, Any], content: bytes = b"") -> None:
        answers.write(b"%s\n" % json.dumps(fields | {"size": len(content)}).encode() + content)
        answers.flush()

    def announce(size: int) -> None:
        send({"download": size})

    work: Callable[..., bytes]
    if sense == "hearing":
        from tacit_ls.worker.voice.hearing import Ear

        work = Ear(model, announce).hear
    else:
        from tacit_ls.worker.voice.speaking import Mouth

        work = Mouth(model, announce).speak
    for line in jobs:
        options = json.loads(line)
        try:
            send({}, work(jobs.read(options.pop("size")), **options))
        except TacitError as error:
            cause = error.__cause__ and type(error.__cause__).__name__
            send({"code": error.code, "message": error.message, "cause": cause})
        except Exception as error:  # Whatever the libraries raise, a caller is waiting.
            message = f"{model} failed. Try again, and then see the server's log."
            send({"code": "unavailable", "message": message, "cause": type(error).__name__})


if __name__ == "__main__":
    main()

"""The worker's life: take the lock, publish an address, serve, and exit when idle."""

import argparse
import asyncio
import os
import secrets
import socket
from pathlib import Path

import uvicorn
from filelock import FileLock, Timeout

from tacit_ls.home import write_private
from tacit_ls.logs import log, start_logging
from tacit_ls.model.rendezvous import Address, Rendezvous
from tacit_ls.worker.app import Gate, build_app


def main() -> None:
    parser = argparse.ArgumentParser(description="Tacit starts this itself.")
    parser.add_argument("--rendezvous", type=Path, required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--device", required=True)
    parser.add_argument("--idle", type=float, required=True)
    options = parser.parse_args()
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", TOKENIZERS_PARALLELISM="false")
    start_logging(options.log)
    rendezvous = Rendezvous(options.rendezvous)
    try:
        # Long enough to outlast a window that is only checking whether the lock is free.
        with FileLock(rendezvous.lock_file, timeout=0.5, mode=0o600):
            asyncio.run(_serve(rendezvous, options.model or None, options.device, options.idle))
    except Timeout:
        log("worker.already_running")


async def _serve(rendezvous: Rendezvous, model: str | None, device: str, idle: float) -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    # asyncio sets this only on sockets of its own. Without it, each answer is held back 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = Address(port=listener.getsockname()[1], token=secrets.token_hex(32), pid=os.getpid())
    gate = Gate(build_app(model, device), address.token)
    server = uvicorn.Server(
        uvicorn.Config(
            gate, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=1
        )
    )
    write_private(rendezvous.address_file, address.model_dump_json())
    serving = asyncio.create_task(server.serve([listener]))
    try:
        await asyncio.wait(
            [serving, asyncio.create_task(gate.until_idle(idle))],
            return_when=asyncio.FIRST_COMPLETED,
        )
    finally:
        rendezvous.address_file.unlink(missing_ok=True)
    log("worker.exit")
    os._exit(0)  # A download that nobody waits for any more must not keep the process alive.


if __name__ == "__main__":
    main()

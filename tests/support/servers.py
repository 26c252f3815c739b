"""Real PostgreSQL and Redis, and real `tacit serve` nodes, on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
import uuid
from pathlib import Path

import psycopg
import pytest

BIN = Path(__file__).parents[2] / ".tools/servers/bin"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as each:
        return each.getsockname()[1]


class Program:
    """It has started once it prints `ready`. `lines` gathers all that it prints."""

    def __init__(self, command, ready, **options):
        self._command, self._ready, self._options = [*map(str, command)], ready, options

    def start(self):
        self.process = subprocess.Popen(
            self._command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **self._options,
        )
        self.lines = []
        for line in self.process.stdout:
            self.lines.append(line)
            if self._ready in line:
                break
        else:
            raise AssertionError("".join(self.lines))
        self._reading = threading.Thread(
            target=lambda: [self.lines.append(each) for each in self.process.stdout], daemon=True
        )
        self._reading.start()
        return self

    def stop(self, signal=2):
        self.process.send_signal(signal)
        code = self.process.wait(60)
        self._reading.join(5)
        return code


class Postgres(Program):
    def __init__(self, folder):
        if not (BIN / "postgres").exists():
            pytest.skip("PostgreSQL is not installed: make tools")
        # It refuses to run as root, so root gives it a namespace in which it is nobody.
        as_user = ["unshare", "--user", "--map-user=65534"] if os.geteuid() == 0 else []
        making = [
            BIN / "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=tacit",
            "-E",
            "UTF8",
            folder,
        ]
        subprocess.run([*as_user, *making], check=True, capture_output=True)
        self.port = free_port()
        options = ["-D", folder, "-p", self.port, "-h", "127.0.0.1", "-k", "", "-c", "fsync=off"]
        super().__init__([*as_user, BIN / "postgres", *options], "ready to accept connections")

    def new_database(self):
        name, url = f"d{uuid.uuid4().hex}", f"postgresql://tacit@127.0.0.1:{self.port}"
        with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{url}/{name}"


class Redis(Program):
    def __init__(self):
        if not (BIN / "redis-server").exists():
            pytest.skip("Redis is not installed: make tools")
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}"
        options = ["--port", port, "--bind", "127.0.0.1", "--save", ""]
        super().__init__([BIN / "redis-server", *options], "Ready to accept connections")


class NodeProcess(Program):
    def __init__(self, **variables):
        command = [sys.executable, "-m", "tacit_ls", "serve", "--port", "0"]
        super().__init__(command, '"listening"', env=os.environ | variables)

    @property
    def url(self):
        return next(json.loads(each)["url"] for each in self.lines if '"listening"' in each)

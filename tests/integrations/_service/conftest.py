import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("fastapi", reason="needs the extra tamis[server]")


class Server:
    """A real `tamis serve`, on a port of the system's choice, with a home of its own."""

    def __init__(self, home, *arguments, **settings):
        self.home, self.headers = home, {}
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("TAMIS_", "XDG_"))}
        environment |= {f"TAMIS_{name.upper()}": str(value) for name, value in settings.items()}
        with (home / "log").open("wb") as log:
            command = [sys.executable, "-m", "tamis", "serve", "--port", "0", *arguments]
            self.process = subprocess.Popen(
                command, cwd=home, env=environment | {"HOME": str(home)}, stdout=log, stderr=log
            )

    def wait_for(self, pattern, times=1):
        deadline = time.monotonic() + 120
        while len(found := re.findall(pattern, self.log)) < times:
            assert self.process.poll() is None and time.monotonic() < deadline, self.log
            time.sleep(0.05)
        return found[0]

    def ready(self, workers=1):
        self.port = int(self.wait_for(r"running on http://127\.0\.0\.1:(\d+)"))
        self.wait_for("startup complete", workers)
        return self

    @property
    def log(self):
        return (self.home / "log").read_text()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def call(self, path, body=None, headers=None):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with closing(self.connect()) as connection:
            all_headers = {"Content-Type": "application/json"} | self.headers | (headers or {})
            connection.request("GET" if body is None else "POST", path, data, all_headers)
            response = connection.getresponse()
            text = response.read().decode()
        parsed = json.loads(text) if "json" in response.headers["Content-Type"] else None
        return SimpleNamespace(status=response.status, headers=response.headers, text=text, json=parsed)

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared, so each test uses sources of its own."""
    settings = {"limits_document_bytes": 200_000, "server_access_log": "true", "model_enabled": "false"}
    started = Server(tmp_path_factory.mktemp("server"), **settings)
    try:
        yield started.ready()
    finally:
        started.stop()


@pytest.fixture
def start(tmp_path_factory):
    servers = []

    def start_one(*arguments, **settings):
        servers.append(Server(tmp_path_factory.mktemp("server"), *arguments, **settings))
        return servers[-1]

    yield start_one
    for each in servers:
        each.stop()


@pytest.fixture
def postgres():
    initdb = shutil.which("initdb") or next(iter(sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))), None)
    if not initdb:
        pytest.skip("PostgreSQL is not installed; see .ci/setup/postgres.sh")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as reserved:
        if user:
            shutil.chown(folder, user)
        # Held, but not listening, so that no other program takes the port while PostgreSQL is stopped.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]

        def run(program, *arguments, check=True):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=check, stdout=subprocess.DEVNULL)

        def start():
            run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")

        def stop():
            run("pg_ctl", "stop", "-w", "-m", "fast", check=False)

        run("initdb", "--no-sync", "--auth=trust", "--username=tamis", "--encoding=UTF8", "--locale=C")
        start()
        try:
            yield SimpleNamespace(url=f"postgresql://tamis:hunter2@127.0.0.1:{port}/postgres", start=start, stop=stop)
        finally:
            stop()

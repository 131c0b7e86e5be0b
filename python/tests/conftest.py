import os
import signal
import sysconfig
from pathlib import Path

import pytest

from support import Process, Server

# A shell's background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    """No test sees the user's identities or servers, and each finds the wheel's commands first."""
    for name in [name for name in os.environ if name.startswith("ANGEL_") and name != "ANGEL_WHEEL"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ANGEL_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def start():
    """Starts processes that end with the test."""
    processes = []

    def start(*command, **options):
        processes.append(Process(command, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


@pytest.fixture
def server(start, monkeypatch):
    server = Server(start, Path("angel.db"))
    monkeypatch.setenv("ANGEL_SERVER", server.address)
    return server

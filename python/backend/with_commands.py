"""Maturin's build backend, but the wheel also holds the `angel` and `angel-server` commands.

Maturin builds either an extension or programs. So this builds the programs in the main workspace, and lays them
where maturin looks for a wheel's scripts. `pip install --config-settings profile=NAME` chooses their Cargo profile.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import maturin

PROJECT = Path(__file__).resolve().parent.parent
DATA = PROJECT / "angel_problem._native.data"

Settings = Mapping[str, Any]

# It would warn that it is not the backend.
os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"

prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel
prepare_metadata_for_build_editable = maturin.prepare_metadata_for_build_editable


def build_commands(profile: str) -> list[str]:
    """Compiles the two programs, and returns their paths."""
    command = ["cargo", "build", "--locked", "--profile", profile, "--bin", "angel", "--bin", "angel-server"]
    if profile == "dev":
        # This gives each dependency the features that the tests have already compiled it with.
        command.append("--workspace")
    command.append("--message-format=json-render-diagnostics")
    built = subprocess.run(command, cwd=PROJECT.parent, stdout=subprocess.PIPE, check=True)
    messages = [json.loads(line) for line in built.stdout.splitlines()]
    return [message["executable"] for message in messages if message.get("executable")]


def build(
    hook: Callable[[str, Settings, str | None], str],
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    """Runs one of maturin's hooks while the commands are in place."""
    profile = (config_settings or {}).get("profile", "release")
    arguments = ["--profile", "dev" if profile == "dev" else "release"]
    arguments += maturin.get_maturin_pep517_args(config_settings)
    scripts = DATA / "scripts"
    scripts.mkdir(parents=True, exist_ok=True)
    try:
        for program in build_commands(profile):
            shutil.copy(program, scripts)
        return hook(wheel_directory, {"maturin.build-args": arguments}, metadata_directory)
    finally:
        shutil.rmtree(DATA)


build_wheel = partial(build, maturin.build_wheel)
build_editable = partial(build, maturin.build_editable)


class UnsupportedOperation(Exception):
    """By this name, a backend tells an installer to build a wheel directly."""


def build_sdist(sdist_directory: str, config_settings: Settings | None = None) -> str:
    raise UnsupportedOperation("the commands need the whole repository, so there is no sdist; build a wheel")

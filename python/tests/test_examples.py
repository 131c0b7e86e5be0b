"""The examples and the manual, as a reader would run them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

import search_bot
from angel_problem import Position, history, house
from support import EXAMPLES, PATIENCE, ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.skipif("ANGEL_WHEEL" not in os.environ, reason="needs the path of a wheel; .ci/python builds one")
def test_the_wheel_alone_plays_the_guides_first_match(start, monkeypatch):
    venv.create("fresh")
    monkeypatch.setenv("PATH", str(Path("fresh/bin").resolve()))
    assert shutil.which("cargo") is None
    install = ["install", "--no-index", os.environ["ANGEL_WHEEL"]]
    subprocess.run([sys.executable, "-m", "pip", "--python", "fresh/bin/python", *install], check=True)

    source = blocks("bots.md", "python")[0]
    assert source == (EXAMPLES / "first_bot.py").read_text()
    assert len(source.splitlines()) <= 10
    Path("python/examples").mkdir(parents=True)
    Path("python/examples/first_bot.py").write_text(source)
    # It is what a student would call another file of theirs.
    Path("python/examples/angel.py").write_text("raise SystemExit('this is not the package')")

    serve, play, challenge = map(shlex.split, blocks("bots.md", "sh")[0].splitlines())
    monkeypatch.setenv("ANGEL_LISTEN", "127.0.0.1:0")
    address = start(*serve).prints("http://")
    monkeypatch.setenv("ANGEL_SERVER", address)
    bot = start(*play)
    bot.prints("connected as ada")
    assert start(*challenge).wait() == 0
    bot.prints("as the angel against random-devil (")
    with build_opener(ProxyHandler({})).open(address, timeout=PATIENCE) as page:
        assert b"<title>" in page.read()


def test_the_manuals_code_runs(server):
    names = {}
    for block in blocks("python.md", "python"):
        exec(block, names)
    assert len(history(player="ada")) == 3


def test_the_search_finds_a_forced_win_for_either_side():
    rules = {"power": 1, "escape": 3, "rounds": 9}
    # Only her flight to the west outruns him.
    position = Position(rules | {"first": "angel"}, setup="a-1,0b2,0b2,1b2,-1r2")
    assert search_bot.best_at_depth(position, 3)[0] == -2
    # Only one exit is left open.
    position = Position(rules, setup="a2,0b3,0b3,1r1")
    assert search_bot.best_at_depth(position, 2) == (3, -1)


def test_the_search_beats_the_random_devil():
    position, devil = Position("sprint"), house("random-devil", seed=1)
    while position.turn:
        position.play(search_bot.best_at_depth(position, 3) if position.turn == "angel" else devil.choose(position))
    assert position.winner == "angel"
    assert Position("sprint").is_legal(search_bot.choose(Position("sprint"), time_ms=0))


def test_the_search_example_finds_an_opponent_for_each_side(server, monkeypatch):
    monkeypatch.setattr(search_bot, "MOST_SECONDS", 0.01)
    monkeypatch.setenv("ANGEL_NAME", "ada")
    search_bot.main()
    players = [(record.angel, record.devil) for record in history() if record.winner]
    assert players == [("ada", "house:level-1-devil"), ("house:level-1-angel", "ada")]


def test_a_short_training_beats_the_random_bot_and_plays_online(server, start):
    training = start(sys.executable, EXAMPLES / "train.py", "--batches", "25", "--games", "20")
    trained, random = map(float, re.findall(r" ([\d.]+)% \(", training.prints("against random-devil")))
    assert trained > random + 50
    assert training.wait() == 0
    assert start(sys.executable, EXAMPLES / "trained_bot.py").wait() == 0
    assert [record.devil for record in history(player="trained_bot")] == ["house:level-1-devil"] * 3

"""A bot that is written for `run` also plays where `angel` starts it."""

import shutil
from pathlib import Path

from angel_problem import read_history
from support import EXAMPLES, angel

CHATTY = """
from angel_problem import run

def choose(position, time_ms):
    print("thinking about ply", position.ply)
    return position.options()[0]

run(choose, name="bob")
"""


def test_the_ten_line_bot_enters_a_tournament_as_it_stands():
    shutil.copy(EXAMPLES / "first_bot.py", "ada.py")
    Path("bob.py").write_text(CHATTY)
    angel("tournament", "ada.py", "bob.py", "--preset", "sprint", "--opening", "2", "--clock", "30s", "-o", "final")

    records = read_history("final/games.jsonl")
    assert len(records) == 2
    assert {record.reason for record in records} <= {"escaped", "confined", "trapped"}
    assert "thinking about ply" in Path("final/errors/bob.txt").read_text()


def test_it_plays_from_a_set_up_in_the_arena():
    Path("bob.py").write_text(CHATTY)
    sides = ["--angel", "python3 bob.py", "--devil", "random-devil"]
    angel("arena", *sides, "--preset", "guard", "--setup", "a5,1b8,4", "--games", "1", "--out", "games.jsonl")

    [record] = read_history("games.jsonl")
    assert record.reason in {"escaped", "confined", "trapped"}

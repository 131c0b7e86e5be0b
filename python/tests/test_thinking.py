"""The house bots, the solver and the analysis."""

import json
import pickle
import signal
import sys
from pathlib import Path

import pytest

from angel_problem import (
    BadCertificate,
    BadRules,
    Position,
    analyze,
    house,
    house_bots,
    read_history,
    solve,
    verify,
)
from support import angel, play_out


def test_a_house_bot_plays_as_it_does_in_the_arena():
    angel("arena", "--angel", "kloster", "--devil", "random-devil", "--preset", "small-horseshoe", "--games", "1",
          "--out", "games.jsonl")  # fmt: skip
    [record] = read_history("games.jsonl")
    kloster = house("kloster")
    assert [kloster.choose(record.position(ply)) for ply in range(1, 80, 2)] == record.moves[1::2]


@pytest.mark.parametrize(("name", "preset"), [("berlekamp", "berlekamp-ring"), ("sharp-devil", "guard")])
def test_one_bot_serves_any_positions_in_any_order(name, preset):
    bot = house(name, seed=1)
    games = [play_out(Position(preset), house("casual-angel", seed), bot) for seed in range(2)]
    assert games[0].moves != games[1].moves
    for ply in [8, 2, 2, 6]:
        for game in games:
            assert bot.choose(Position(preset, game.moves[:ply])) == game.moves[ply]
    assert pickle.loads(pickle.dumps(bot)).choose(Position(preset)) == games[0].moves[0]


def test_a_bot_says_what_it_cannot_do():
    with pytest.raises(ValueError, match=r"no house bot is called \"sharp\"; there are .*sharp-devil"):
        house("sharp")
    with pytest.raises(ValueError, match="the devil's turn, but sharp-angel plays the angel"):
        house("sharp-angel").choose(Position("king"))
    with pytest.raises(ValueError, match="the game is over"):
        house("sharp-angel").choose(Position({"rounds": 1, "first": "angel"}, [(1, 1)]))
    with pytest.raises(BadRules, match="kloster cannot play these rules: it needs"):
        house("kloster").choose(Position("king", [(5, 5)]))
    assert house_bots()["kloster"].side == "angel"
    assert "kloster" not in house_bots("king")


def test_the_solver_values_a_position_and_its_moves():
    position = Position("sprint", [(7, 0)])
    solution = solve(position, moves=True, least_rounds=True)
    assert (solution.winner, solution.stopped, solution.least_rounds) == ("angel", None, 8)
    assert solution.moves == {cell: solve(position.after(cell)).winner for cell in position.angel_moves()}
    assert Position("sprint", position.moves + solution.line).winner == "angel"


def test_a_solver_that_runs_out_says_so():
    solution = solve(Position("duel"), work=1e3)
    assert (solution.winner, solution.stopped) == (None, "work")
    with pytest.raises(ValueError, match="threads is 0"):
        solve(Position("duel"), threads=0)


def test_a_proof_is_checked_here_and_by_the_command():
    certificate = solve(Position("guard"), proof=True).certificate
    claim = verify(certificate)
    assert (claim.position, claim.winner) == (Position("guard"), "devil")
    Path("proof.json").write_text(json.dumps(certificate))
    assert "devil" in angel("verify", "proof.json")
    with pytest.raises(BadCertificate):
        verify(certificate | {"rules": "sprint"})
    with pytest.raises(BadCertificate, match="missing field"):
        verify({})


def test_the_analysis_finds_the_ply_that_lost():
    position = Position("sprint", [(7, 0), (0, 1), (0, 7), (0, 0)])
    analysis = analyze(position)
    assert len(analysis.values) == 5
    assert (analysis.values[0], analysis.values[-1]) == ("angel", "devil")
    [mistake] = analysis.mistakes
    assert (mistake.side, mistake.played) == ("angel", position.moves[mistake.ply])
    assert solve(Position("sprint", [*position.moves[: mistake.ply], mistake.better])).winner == "angel"


def test_other_threads_run_during_a_search_and_ctrl_c_ends_it(start):
    script = """
import threading, time
from angel_problem import Position, solve

def watch():
    # Only the search uses the CPU.
    while time.process_time() < began + 0.2:
        time.sleep(0.05)
    print("searching", flush=True)

began = time.process_time()
threading.Thread(target=watch).start()
solve(Position({"power": 1, "escape": 14, "rounds": 40}), work=10**15)
"""
    searcher = start(sys.executable, "-c", script)
    searcher.prints("searching")
    searcher.child.send_signal(signal.SIGINT)
    searcher.prints("KeyboardInterrupt")
    assert searcher.wait() != 0

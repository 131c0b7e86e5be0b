import signal
import sys
import threading
from pathlib import Path

import pytest

from angel_problem import IllegalMove, Refused, fetch_record, history, house, run
from support import angel, outwards

AGAINST_THE_HOUSE = {"rules": "king", "opponent": "house:random-devil", "games": 1}


def test_a_bot_plays_on_the_calling_thread_with_a_position_of_its_own(server, capsys):
    calls = []

    def choose(position, time_ms):
        calls.append((threading.current_thread(), position.turn, 0 < time_ms <= 200_000))
        cell = outwards(position)
        position.play(cell)
        return cell

    [result] = run(choose, "ada", clock={"per_move_ms": 200_000}, **AGAINST_THE_HOUSE)
    assert set(calls) == {(threading.current_thread(), "angel", True)}
    record = fetch_record(result.id)
    assert (result.side, result.opponent, result.won) == ("angel", "house:random-devil", record.winner == "angel")
    assert (record.angel, record.reason, len(record.moves)) == ("ada", result.reason, result.plies)
    assert capsys.readouterr().out.startswith("connected as ada\n")


def test_it_is_the_same_player_as_the_command(server):
    angel("bot", "random-angel", "--name", "ada", "--house", "random-devil", "--preset", "sprint", "--games", "1")
    run(outwards, "ada", **AGAINST_THE_HOUSE)
    by_command, by_python = (record.to_dict()["players"]["angel"] for record in history())
    assert by_command == by_python


@pytest.mark.parametrize(
    ("fail", "error"), [(lambda: 1 / 0, ZeroDivisionError), (lambda: (99, 99), IllegalMove), (lambda: None, TypeError)]
)
def test_a_bot_that_fails_raises_and_the_mended_one_plays_on(server, fail, error):
    with pytest.raises(error):
        run(lambda position, _: outwards(position) if position.ply < 5 else fail(), "ada", **AGAINST_THE_HOUSE)
    [interrupted] = history()
    assert (interrupted.reason, len(interrupted.moves)) == (None, 5)
    [result] = run(outwards, "ada", **AGAINST_THE_HOUSE)
    assert result.id == interrupted.id
    assert result.reason != "resigned"


def test_it_plays_on_after_the_server_crashes(server):
    crashes = [5]

    def choose(position, time_ms):
        if position.ply in crashes:
            crashes.clear()
            server.crash_and_restart()
        return outwards(position)

    [result] = run(choose, "ada", **AGAINST_THE_HOUSE)
    assert not crashes
    assert fetch_record(result.id).position().winner == result.winner


def test_a_refusal_is_an_exception(server, monkeypatch):
    run(outwards, "ada", **AGAINST_THE_HOUSE)
    monkeypatch.setenv("ANGEL_CONFIG_DIR", "someone-else")
    with pytest.raises(Refused) as raised:
        run(outwards, "ada")
    assert raised.value.code == "name_taken"
    with pytest.raises(Refused, match="nobody"):
        run(outwards, "bob", opponent="house:nobody")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [({"side": "angle"}, "side: "), ({"clock": {"per_move_ms": 1}}, "per_move_ms is 1"), ({"games": -1}, "games: ")],
)
def test_a_bad_argument_is_named(server, arguments, words):
    with pytest.raises(ValueError, match=words):
        run(outwards, **arguments)


def test_an_opponent_is_a_name():
    with pytest.raises(TypeError, match="opponent must be a name"):
        run(outwards, opponent=house("random-devil"))


def test_a_waiting_bot_takes_only_its_own_rules_and_stops_at_ctrl_c(server, start):
    script = "from angel_problem import run; run(lambda p, _: p.options()[0], 'ada', rules='sprint', seek=False)"
    bot = start(sys.executable, "-c", script)
    bot.prints("connected as ada")
    start("angel", "bot", "random-angel", "--player", "ada", "--preset", "king")
    bot.prints("declined a challenge from random-angel")
    angel("bot", "random-devil", "--player", "ada", "--preset", "sprint", "--games", "1")
    bot.prints("as the angel against random-devil (")
    bot.child.send_signal(signal.SIGINT)
    bot.prints("KeyboardInterrupt")
    assert bot.wait() != 0


def test_scripts_of_one_name_are_two_players_and_none_plays_twice_at_once(server, start):
    scripts = [Path(folder, "my bot.py") for folder in ["old", "new"]]
    for script, name in zip(scripts, ["my-bot", "my-bot-2"], strict=True):
        script.parent.mkdir()
        script.write_text("from angel_problem import run; run(lambda p, _: p.options()[0], seek=False)")
        assert start(sys.executable, script).prints("connected as") == f"connected as {name}"
    start(sys.executable, scripts[0]).prints("RuntimeError: another bot on this machine")

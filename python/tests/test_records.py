import json
import pickle
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from angel_problem import (
    BadRecord,
    History,
    Position,
    Record,
    Refused,
    fetch_record,
    history,
    house,
    read_history,
    run,
)
from support import Server, angel, outwards, play_out


@pytest.fixture
def games():
    finished = play_out(Position("sprint"), house("random-angel", 1), house("random-devil", 1))
    unfinished = Position("two-planes", [(1, 5, 3)], setup="a0,1,0")
    return History([Record.of(finished, "Máthé", "NA"), Record.of(unfinished)])


def test_a_game_becomes_a_record_that_the_command_reads(games):
    record = games[0]
    assert (record.angel, record.devil, record.winner, record.reason) == ("Máthé", "NA", "devil", "confined")
    assert record.position(3) == Position("sprint", record.moves[:3])
    assert "Máthé" in record._repr_svg_()
    assert pickle.loads(pickle.dumps(games)) == games
    with pytest.raises(IndexError, match="from 0 to 16"):
        record.position(17)
    games.save("games.jsonl")
    angel("verify", "games.jsonl")
    assert read_history("games.jsonl") == games


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(games, encoding):
    text = json.dumps([record.to_dict() for record in games], indent=2)
    Path("games.json").write_text(f"\n{text}\n\n", encoding=encoding, newline="\r\n")
    assert read_history("games.json") == games


def test_a_bad_record_is_named_with_its_place(games):
    forged = games[0].to_dict()
    forged["moves"][1] = (5, 5)
    with pytest.raises(BadRecord, match="ply 1 is illegal"):
        Record(forged)
    Path("games.jsonl").write_text(f"{json.dumps(games[1].to_dict())}\n{json.dumps(forged)}\n")
    with pytest.raises(BadRecord, match=f"games.jsonl: line 2, match {games[0].id}: ply 1 is illegal"):
        read_history("games.jsonl")


def test_a_history_is_a_table_of_matches_or_of_plies(games):
    matches = games.to_pandas()
    assert matches[["angel", "devil", "preset", "plies", "devil_kind"]].values.tolist() == [
        ["Máthé", "NA", "sprint", 16, "free"],
        ["angel", "devil", "two-planes", 1, "planes:2"],
    ]
    assert matches.ended_at.isna().tolist() == [False, True]
    assert datetime.now(UTC) - matches.created_at[0] < timedelta(hours=1)
    plies = games.plies_to_pandas()
    assert plies.player[:2].tolist() == ["NA", "Máthé"]
    assert plies.iloc[-1][["match", "ply", "side", "x", "y", "z"]].tolist() == [games[1].id, 0, "devil", 1, 5, 3]
    assert list(History().to_pandas()) == list(matches)
    assert list(History().plies_to_pandas()) == list(plies)


def test_a_servers_history_is_filtered_and_fetched(server):
    [first] = run(outwards, "ada", rules="sprint", opponent="house:random-devil", games=1)
    [second] = run(outwards, "bob", rules="guard", opponent="house:random-angel", games=1)
    assert history().to_pandas().match.tolist() == [first.id, second.id]
    assert [record.id for record in history(player="bob", side="devil")] == [second.id]
    assert len(history(since=date(2020, 1, 1), until=datetime.now() + timedelta(hours=1))) == 2
    assert history(preset="king") == []
    assert fetch_record(first.id) == fetch_record(f"{server.address}/m/{first.id}") == history()[0]
    with pytest.raises(Refused, match="winner"):
        history(winner="ada")


def test_a_join_code_goes_only_to_its_own_server(start, monkeypatch):
    ours, theirs = Server(start, "ours.db"), Server(start, "theirs.db")
    ours.close("open-sesame")
    theirs.close("open-sesame")
    [result] = run(outwards, server=theirs.address, join_code="open-sesame", opponent="house:random-devil",
                   rules="sprint", games=1)  # fmt: skip
    link = f"{theirs.address}/m/{result.id}"
    monkeypatch.setenv("ANGEL_SERVER", ours.address)
    monkeypatch.setenv("ANGEL_JOIN_CODE", "open-sesame")
    assert history() == []
    with pytest.raises(Refused) as raised:
        fetch_record(link)
    assert raised.value.code == "bad_join_code"
    assert fetch_record(link, server=theirs.address).id == result.id


def test_a_server_that_is_away_is_a_connection_error(server):
    server.process.kill()
    with pytest.raises(ConnectionError, match=f"cannot reach {server.address}"):
        history()
    with pytest.raises(ValueError, match="not a server's address"):
        history("no such place")

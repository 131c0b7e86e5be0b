import copy
import pickle
import random
from xml.etree import ElementTree

import numpy as np
import pytest

from angel_problem import BadRules, IllegalMove, Position, presets
from support import VARIANTS, random_game


def test_a_ply_is_played_and_taken_back():
    position = Position("king")
    position.play((0, 1))
    assert (position.turn, position.winner, position.ply, position.blocked) == ("angel", None, 1, {(0, 1)})
    assert position.angel_moves() == [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (1, 1)]
    assert position.after((1, 1)).angel == (1, 1)
    assert position.undo() == (0, 1)
    assert position == Position("king")
    with pytest.raises(IndexError, match="no ply to undo"):
        position.undo()


def test_a_finished_game_has_a_winner_and_no_moves():
    position = Position({"power": 1, "escape": 1, "first": "angel"}, [(0, 1)])
    assert (position.turn, position.winner, position.reason) == (None, "angel", "escaped")
    assert position.options() == position.angel_moves() == position.devil_moves() == []


@pytest.mark.parametrize(
    ("cell", "code", "words"),
    [
        ((0, 1), "blocked", r"\(0, 1\) is blocked"),
        ((0, 0), "occupied", "standing on"),
        ((2, 0), "out_of_reach", "power is 1"),
        ((1, 1, 1), "off_board", "2 coordinates"),
        ((10**30, 0), "off_board", "within"),
    ],
)
def test_an_illegal_move_names_its_cause_and_changes_nothing(cell, code, words):
    position = Position("king", [(0, 1)])
    with pytest.raises(IllegalMove, match=words) as raised:
        position.play(cell)
    assert isinstance(raised.value, ValueError)
    assert pickle.loads(pickle.dumps(raised.value)).code == code
    assert not position.is_legal(cell)
    assert position.moves == [(0, 1)]
    with pytest.raises(IllegalMove, match=f"ply 1: .*{words}"):
        Position("king", [(0, 1), cell])


@pytest.mark.parametrize("cell", [[3, -4], np.array([3, -4]), (np.int8(3), np.int64(-4)), (3.0, -4.0)], ids=repr)
def test_any_sequence_of_whole_numbers_is_a_cell(cell):
    assert Position("king", [cell]).moves == [(3, -4)]


@pytest.mark.parametrize("thing", [None, 3, "12", (1,), (1, 2, 3, 4), (0.5, 1), (float("nan"), 1), {1, 2}], ids=repr)
def test_other_things_are_not(thing):
    with pytest.raises(TypeError, match=r"a cell is \(x, y\)"):
        Position("king").play(thing)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("kong", "no preset is called"),
        ({"powr": 1}, "powr"),
        ({"power": 0}, "power is 0"),
        ({"rounds": "ten"}, "rounds: invalid type"),
        ({"devil": "nice"}, "needs an escape distance"),
        (7, "an object of rules, or a preset's name"),
    ],
)
def test_bad_rules_name_their_cause(rules, words):
    with pytest.raises(BadRules, match=words):
        Position(rules)


def test_rules_go_in_and_out_as_dicts():
    for preset in presets().values():
        assert Position(preset.rules).preset == preset.name
        assert Position(preset.name).rules == preset.rules
    assert Position({"power": (1, 2), "rounds": np.int64(60)}).preset == "wastlund"


def test_a_game_can_start_from_a_setup():
    position = Position("king", setup={"angel": (3, 0), "blocked": [(4, 0)], "rounds_left": 5})
    assert (position.angel, position.blocked, position.rounds_left) == ((3, 0), {(4, 0)}, 5)
    assert position.setup == "a3,0b4,0r5"
    with pytest.raises(BadRules, match=r"setup: .*already escaped"):
        Position("king", setup="a13,0")


@pytest.mark.parametrize("clone", [Position.copy, copy.copy, copy.deepcopy, lambda p: pickle.loads(pickle.dumps(p))])
def test_a_copy_is_equal_and_independent(clone):
    position = Position({"hits": 2}, [(5, 5), (4, 1)], setup="a3,0b4,0")
    other = clone(position)
    assert (other, hash(other), other.moves, other.cracked) == (position, hash(position), position.moves, {(5, 5): 1})
    other.undo()
    assert other != position
    assert position.ply == 2


def test_positions_are_equal_when_the_same_game_is_left():
    one_way, other_way = [(5, 5), (1, 0), (6, 6), (1, 1)], [(6, 6), (0, 1), (5, 5), (1, 1)]
    assert len({Position("king", one_way), Position("king", other_way)}) == 1
    assert Position("king", one_way) == Position("king", setup="a1,1b5,5b6,6r20")
    assert Position("king", one_way) != Position("duel", one_way)
    assert Position("king") != "king"
    # A gentle devil must remember which way she came.
    gentle = {"power": 1, "escape": 9, "devil": "gentle"}
    assert Position(gentle, one_way) != Position(gentle, other_way)


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_undo_retraces_a_game_whose_options_are_all_legal(rules):
    seen = []
    for position in random_game(rules, random.Random(1)):
        assert all(map(position.is_legal, position.options()))
        seen.append(position.copy())
    for earlier in reversed(seen[:-1]):
        position.undo()
        assert (position, position.options()) == (earlier, earlier.options())


def landings(position, moves):
    """The cells that the referee lets her land on in so many moves, if the devil did nothing more."""
    rules = position.rules | {"first": "angel", "devil": "free", "escape": None}
    escape = position.rules["escape"] or float("inf")
    blocked, found, latest = list(position.blocked), set(), {position.angel}
    for _ in range(min(moves, position.rounds_left)):
        starts = [cell for cell in latest if max(map(abs, cell)) < escape]
        latest = {to for at in starts for to in Position(rules, setup={"angel": at, "blocked": blocked}).angel_moves()}
        found |= latest
    return found


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_the_devils_moves_leave_out_no_cell_that_she_could_land_on(rules):
    turns = [position.copy() for position in random_game(rules, random.Random(2)) if position.turn == "devil"]
    for position in turns[:1] + turns[-1:]:
        listed = position.devil_moves()
        assert all(map(position.is_legal, listed))
        assert set(filter(position.is_legal, landings(position, 2))) <= set(listed)
        assert set(position.devil_moves(1)) == set(filter(position.is_legal, position.angel_moves()))


def test_the_devils_moves_end_at_the_escape_line_and_begin_beside_her():
    assert len(Position("king").devil_moves()) == 5 * 5 - 1
    every = Position("king").devil_moves(None)
    assert (len(every), every[0], every[-1]) == (27 * 27 - 1, (-1, -1), (13, 13))
    with pytest.raises(ValueError, match="within is 0"):
        Position("king").devil_moves(0)


def test_a_list_of_billions_is_refused_but_there_are_still_options():
    position = Position({"power": 1000, "dimensions": 3, "rounds": 500_000})
    for too_long in [position.angel_moves, position.devil_moves, lambda: position.devil_moves(None)]:
        with pytest.raises(ValueError, match="at most 1000000 are listed"):
            too_long()
    assert len(set(position.options())) == 20_000


def test_a_position_draws_itself():
    position = Position({"power": 1, "escape": 6, "hits": 2, "blocks": 3}, [(1, 0), (1, 0), (0, 1)])
    assert ElementTree.fromstring(position._repr_svg_()).tag == "{http://www.w3.org/2000/svg}svg"
    assert position.tikz(numbers=True).startswith(r"\begin{tikzpicture}")
    assert str(position).splitlines()[5:7] == ["~ . . . . . + . . . . . ~", "~ . . . . . A # . . . . ~"]
    assert repr(position) == "<Position: custom rules, ply 3, the angel on (0, 0), the angel to move>"


def test_a_long_flight_can_be_numbered_once_it_is_cropped():
    position = Position({"power": 1000}, [(9, 9), (1000, 1000)])
    with pytest.raises(ValueError, match="crop the view"):
        position.svg(numbers=True)
    assert position.svg(numbers=True, crop=[(0, 0), (10, 10)]).startswith("<svg")


@pytest.mark.parametrize("collection", [set, frozenset, lambda cells: np.array(list(cells))])
def test_a_setup_takes_the_cells_of_another_position(collection):
    played = Position("king", [(0, 3), (1, 1), (2, 2), (1, 0)])
    setup = {"angel": np.array(played.angel), "blocked": collection(played.blocked), "rounds_left": played.rounds_left}
    assert Position("king", setup=setup) == played


def test_an_object_that_is_no_data_is_named():
    with pytest.raises(BadRules, match="not an object of type Preset"):
        Position(presets()["king"])

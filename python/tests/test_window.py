import pickle
import random

import numpy as np
import pytest

from angel_problem import BadRules, IllegalMove, Position, Window, presets
from support import VARIANTS, random_game


def test_the_planes_show_the_board_around_her():
    rules = {"power": 1, "escape": 2, "hits": 2, "blocks": 3, "rounds": 4, "devil": "gentle"}
    position = Position(rules, [(2, 1), (2, 1), (1, -1), (1, 0), (9, 9)])
    planes = position.planes(radius=1)
    assert planes.dtype == np.float32
    # The first row is the southernmost.
    assert planes[0].tolist() == [[0, 0.5, 0], [0, 0, 0], [0, 0, 1]]
    assert planes[1].tolist() == [[1, 1, 1], [1, 0, 1], [1, 1, 0]]
    assert planes[2].tolist() == [[0.5, 0.5, 1], [0, 0.5, 1], [0.5, 0.5, 1]]
    assert planes[3].tolist() == [[0, 0, 0], [1, 0, 0], [0, 0, 0]]
    assert np.allclose(planes[4], 3 / 4)
    assert np.allclose(planes[5], 2 / 3)


def test_in_space_the_layers_come_first():
    planes = Position("space", [(1, 2, -3)]).planes(radius=3)
    assert planes.shape == (6, 7, 7, 7)
    assert np.argwhere(planes[0]).tolist() == [[0, 5, 4]]


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_the_mask_is_the_referees_verdict_on_every_cell(rules):
    window = Window(rules, radius=2)
    for position in random_game(rules, random.Random(3)):
        cells = [window.cell(position, action) for action in range(window.actions - 1)]
        mask = window.mask(position)
        assert mask[:-1].tolist() == [position.is_legal(cell) for cell in cells]
        assert mask.any() == bool(position.turn)
        assert [window.action(position, cell) for cell in cells] == list(range(len(cells)))


def test_the_last_action_is_for_a_devil_with_nothing_in_view():
    window = Window("one-plane", radius=1)
    last = window.actions - 1
    position = Position("one-plane")
    with pytest.raises(IllegalMove, match="no legal cell in view"):
        window.cell(position, last)
    position = Position("one-plane", [(0, 9, 0), (0, 1, 0)])
    assert window.mask(position).nonzero()[0].tolist() == [last]
    assert position.is_legal(window.cell(position, last))


def test_every_preset_fits_its_default_window():
    radii = {name: Window(name).radius for name in presets()}
    assert (radii["sprint"], radii["siege"], radii["classic"], radii["guardians"]) == (7, 15, 8, 26)
    assert pickle.loads(pickle.dumps(Window("king", 4))).shape == (6, 9, 9)


@pytest.mark.parametrize(
    ("rules", "radius", "words"),
    [
        ({"power": 256}, None, "power 256 fits no window"),
        ({"power": 32, "dimensions": 3}, 31, "fits no window"),
        ({"escape": 300}, None, "need a radius of 301.*pass a smaller radius"),
        ("classic", 1, "her moves need at least 2"),
        ("classic", -1, "radius is -1"),
        ("classic", 10**6, "at most 255"),
    ],
)
def test_what_cannot_fit_is_refused(rules, radius, words):
    with pytest.raises(BadRules, match=words):
        Window(rules, radius)


def test_what_is_out_of_view_is_refused():
    window, position = Window("king", 1), Position("king")
    with pytest.raises(BadRules, match="the position has 3"):
        window.planes(Position("space"))
    with pytest.raises(BadRules, match="need at least 2"):
        window.mask(Position("classic"))
    with pytest.raises(ValueError, match="not in the window"):
        window.action(position, (2, 0))
    for action in [-1, 10]:
        with pytest.raises(ValueError, match="must be from 0 to 9"):
            window.cell(position, action)

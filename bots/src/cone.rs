//! The part of a wall that an angel who flies north can still reach.

use angel_protocol::{Cell, Layer, Role};

/// Her cone and its part of the wall, which lies between a lowest and a highest cell, as shapes for the board.
pub(crate) fn layers(angel: Cell, [low, high]: [Cell; 2], role: Role) -> Vec<Layer> {
    let edges = [low, angel, Cell { y: low.y, ..high }].map(|cell| [cell.x.into(), cell.y.into()]);
    vec![
        Layer::lines("Her cone", Role::Plan, vec![edges.into()]),
        Layer::boxes("The wall that she can still reach", role, [[low, high]]),
    ]
}

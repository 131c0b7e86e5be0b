//! The checklist. A check asks only that the bot keeps playing, never how it manages to.

use angel_protocol::Side;

use super::scenarios::Scenario;

pub(super) struct Check {
    pub(super) scenario: Scenario,
    pub(super) title: &'static str,
    /// Unless these have passed, it would only fail for their reason.
    pub(super) needs: &'static [Scenario],
    pub(super) advice: &'static str,
}

pub(super) const CHECKS: &[Check] = &[
    Check {
        scenario: Scenario::Hello,
        title: "says hello",
        needs: &[],
        advice: r#"take ANGEL_SERVER (http://HOST:PORT), open ws://HOST:PORT/api/v1/ws, and first send {"type":"hello","bot":true}."#,
    },
    Check {
        scenario: Scenario::Play(Side::Angel),
        title: "plays the angel",
        needs: &[Scenario::Hello],
        advice: "take up any match whose `state` arrives, and answer each `your_turn` with an unblocked cell within \
                 her power. If it plays only the devil, give --side devil.",
    },
    Check {
        scenario: Scenario::Play(Side::Devil),
        title: "plays the devil",
        needs: &[Scenario::Hello],
        advice: "take up any match whose `state` arrives, and answer each `your_turn` with a cell that is neither \
                 blocked nor the angel's. If it plays only the angel, give --side angel.",
    },
    Check {
        scenario: Scenario::FindMatch,
        title: "seeks, creates or answers a challenge",
        needs: &[Scenario::Hello],
        advice: "send `seek` or `create` whenever it has no match, or answer each `challenge` with `join` or `abort`.",
    },
    Check {
        scenario: Scenario::SeveralBlocks,
        title: "several blocks a turn",
        needs: &[Scenario::Hello],
        advice: "the sides need not alternate. Move on every `your_turn`, and read whose ply it was from `moved.side`.",
    },
    Check {
        scenario: Scenario::TwoMatches,
        title: "two matches at once",
        needs: &[Scenario::Hello],
        advice: "keep a board for each match, found by the `match` of each message, and never wait on just one.",
    },
    Check {
        scenario: Scenario::UnknownFields,
        title: "unknown fields",
        needs: &[Scenario::Hello],
        advice: "ignore fields that it does not know, at any depth; newer servers add them.",
    },
    Check {
        scenario: Scenario::UnknownTypes,
        title: "unknown message types",
        needs: &[Scenario::Hello],
        advice: "ignore a message whose `type` it does not know, with or without a `match`.",
    },
    Check {
        scenario: Scenario::RepeatedTurns,
        title: "a repeated your_turn",
        needs: &[Scenario::Hello],
        advice: "copy `ply` from `your_turn`, and change the board only on `moved`. A second answer to one ply gets \
                 `moved` with `repeat`, or an error, perhaps after `ended`; pass over both.",
    },
    Check {
        scenario: Scenario::Resignation,
        title: "an opponent who resigns",
        needs: &[Scenario::FindMatch],
        advice: "`ended` can come at any time, with no `moved` before it, and a move that crosses it gets the error \
                 `not_playing`. Forget the match and go on to the next.",
    },
    Check {
        scenario: Scenario::Reconnect,
        title: "reconnects as the same player",
        needs: &[Scenario::Hello],
        advice: "whenever the connection breaks, connect again, and say `hello` with the `token` of the first `welcome`.",
    },
    Check {
        scenario: Scenario::CutBeforeMove,
        title: "a connection dropped before its move arrives",
        needs: &[Scenario::Reconnect],
        advice: "answer the `your_turn` that follows a `hello`, even if it has answered that ply before.",
    },
    Check {
        scenario: Scenario::CutAfterMove,
        title: "a connection dropped after its move arrives",
        needs: &[Scenario::Reconnect],
        advice: "a `moved` can be lost, so never wait for one. Let each `state` replace all that it knew of the match.",
    },
    Check {
        scenario: Scenario::Restart,
        title: "a server restart",
        needs: &[Scenario::Reconnect],
        advice: "reconnect after a clean close (code 1001) too, and keep trying while connections are refused.",
    },
    Check {
        scenario: Scenario::EndedWhileAway,
        title: "a match that ends while it is away",
        needs: &[Scenario::FindMatch, Scenario::Reconnect],
        advice: "a match that is missing from `welcome.matches` is over, and no `ended` will come. Send `watch` to \
                 learn its result, and go on to the next.",
    },
];

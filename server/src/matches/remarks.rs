//! What the two players of a match say to each other. It is no part of the game, so no room hears of it, and it
//! works as well after the end.

use angel_protocol::message::{Message, Said};
use angel_protocol::request::Say;
use angel_protocol::{Code, Phrase, Player, Refusal};
use uuid::Uuid;

use super::context::Ports;
use super::{Matches, Requester, seat_and_opponent};
use crate::fair::Owner;

impl Matches {
    /// Stores a phrase, and tells both players. One that the player has said before is only answered.
    pub(crate) async fn say(&self, requester: &Requester<'_>, say: Say) -> Result<(), Refusal> {
        let Ports { store, bus, registry, .. } = &self.context.ports;
        if say.phrase == Phrase::Unknown {
            return Err(Code::BadMessage.because("phrase: it is not one of the fixed phrases, such as good_game"));
        }
        let row = self.context.find(say.id, Owner::Address(requester.address)).await?;
        let (side, opponent) = seat_and_opponent(&row.summary, requester.player.id)?;
        let said = Message::Said(Said::new(say.id, requester.player.clone(), say.phrase));
        if !store.add_remark(&row, side, say.phrase).await? {
            requester.caller.answer(bus, &said);
            return Ok(());
        }
        let post = requester.caller.post(&said);
        for connection in [requester.player.id, opponent.id].into_iter().flat_map(|id| registry.connections(id)) {
            bus.send(connection, &post);
        }
        Ok(())
    }

    /// All that has been said in a match, for one of its players.
    pub(crate) async fn remarks(&self, id: Uuid, reader: &Player) -> Result<Vec<Said>, Refusal> {
        let owner = Owner::Player(reader.id);
        let row = self.context.find(id, owner).await?;
        let (own_side, opponent) = seat_and_opponent(&row.summary, reader.id)?;
        let speaker = |side| if side == own_side { reader.clone() } else { opponent.clone() };
        let remarks = self.context.ports.store.background(owner).remarks(&row).await?;
        Ok(remarks.into_iter().map(|(side, phrase)| Said::new(id, speaker(side), phrase)).collect())
    }
}

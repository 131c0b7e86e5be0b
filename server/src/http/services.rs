//! What the routes are given. A handler never takes all of it: it names each part that it needs as a `State<…>`.

use std::sync::Arc;

use axum::extract::FromRef;

use crate::access::Access;
use crate::accounts::Accounts;
use crate::cluster::Node;
use crate::config::Config;
use crate::contests::Contests;
use crate::limits::Limits;
use crate::lobby::Lobby;
use crate::matches::Matches;
use crate::memory::Memory;
use crate::metrics::Metrics;
use crate::players::Players;
use crate::pool::Pools;
use crate::registry::Registry;
use crate::roster::Roster;
use crate::socket::Sockets;
use crate::store::Store;
use crate::tasks::Tasks;

macro_rules! services {
    ($($name:ident: $type:ty,)*) => {
        #[derive(Clone)]
        pub(crate) struct Services {
            $(pub(crate) $name: $type,)*
        }

        $(impl FromRef<Services> for $type {
            fn from_ref(services: &Services) -> $type {
                services.$name.clone()
            }
        })*
    };
}

services! {
    access: Arc<Access>,
    accounts: Arc<Accounts>,
    config: Arc<Config>,
    contests: Arc<Contests>,
    limits: Arc<Limits>,
    lobby: Arc<Lobby>,
    matches: Arc<Matches>,
    memory: Arc<Memory>,
    metrics: Arc<Metrics>,
    node: Arc<Node>,
    players: Arc<Players>,
    pools: Arc<Pools>,
    registry: Arc<Registry>,
    roster: Arc<Roster>,
    sockets: Arc<Sockets>,
    store: Store,
    tasks: Tasks,
}

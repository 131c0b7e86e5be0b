//! Several servers on one PostgreSQL and one NATS, behind a balancer.

use crate::{Nats, Postgres, Proxy, Server};

/// The parts of a [`Server`] that is a cluster.
pub struct Cluster {
    /// Takes each new connection to another node than the one before, and passes over those that are down.
    pub balancer: Proxy,
    /// The servers.
    pub nodes: Vec<Node>,
    /// Their bus.
    pub nats: Nats,
    /// Their database.
    pub postgres: Postgres,
}

/// One server of a cluster, with a link of its own to each service.
pub struct Node {
    /// Its connections go to this node alone.
    pub server: Server,
    /// Its way to PostgreSQL.
    pub to_postgres: Proxy,
    /// Its way to NATS.
    pub to_nats: Proxy,
}

impl Cluster {
    /// Starts the services, and prepares the nodes.
    pub(crate) fn new(size: usize) -> Cluster {
        let postgres = Postgres::start();
        let nats = Nats::start();
        let node = || {
            let to_postgres = Proxy::to(&postgres.address);
            let server = Server::stopped_at(&Postgres::url_at(&to_postgres.address), &[]);
            Node { server, to_postgres, to_nats: Proxy::to_nats(&nats.address) }
        };
        let nodes = std::iter::repeat_with(node).take(size).collect();
        Cluster { balancer: Proxy::balancer(), nodes, nats, postgres }
    }

    /// Starts every node at once, without waiting for any.
    pub(crate) fn launch(&mut self, flags: &[String], wrapper: &[String]) {
        for Node { server, to_nats, .. } in &mut self.nodes {
            server.flags = flags.to_vec();
            server.flags.extend(["--nats".into(), format!("nats://{}", to_nats.address)]);
            server.wrapper = wrapper.to_vec();
            server.forget_port();
            server.launch();
        }
    }

    pub(crate) fn await_ready(&mut self) {
        for node in &mut self.nodes {
            node.server.await_ready();
        }
        self.balance_without(None);
    }

    /// Kills a node if it runs, and starts it again on a new port, which the balancer is told.
    pub fn restart_node(&mut self, index: usize) {
        let server = &mut self.nodes[index].server;
        server.forget_port();
        server.restart();
        self.balance_without(None);
    }

    /// Sends new connections to every running node but one, as a balancer does when that one fails its health check.
    pub fn balance_without(&self, unhealthy: Option<usize>) {
        let mut upstreams = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            if node.server.is_running() && Some(index) != unhealthy {
                upstreams.push(node.server.address.clone());
            }
        }
        self.balancer.point_at(upstreams);
    }

    /// Crashes the primary, promotes a replica from [`Postgres::add_replica`], and turns every node's address to it.
    pub fn fail_over(&mut self, replica: Postgres) {
        self.postgres.crash();
        replica.promote();
        for node in &self.nodes {
            node.to_postgres.point_at(vec![replica.address.clone()]);
        }
        self.postgres = replica;
    }
}

//! The tests' own tools make the faults that they claim to. A fault test proves nothing if they do not.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use angel_tests::{Nats, PATIENCE, Postgres, Proxy};

/// A NATS client that is subscribed to what it publishes.
struct Echo(BufReader<TcpStream>);

impl Echo {
    fn connect(address: &str) -> Echo {
        let mut echo = Echo(BufReader::new(TcpStream::connect(address).unwrap()));
        assert!(echo.line(PATIENCE).unwrap().starts_with("INFO"));
        echo.send("CONNECT {\"verbose\":false}\r\nSUB echo 1");
        echo
    }

    fn send(&mut self, line: &str) {
        write!(self.0.get_mut(), "{line}\r\n").unwrap();
    }

    /// `None` after a silence, and an empty line after a close.
    fn line(&mut self, patience: Duration) -> Option<String> {
        self.0.get_ref().set_read_timeout(Some(patience)).unwrap();
        let mut line = String::new();
        self.0.read_line(&mut line).ok().map(|_| line)
    }

    /// How many of a hundred messages come back.
    fn returns(&mut self) -> usize {
        (0..100).for_each(|_| self.send("PUB echo 2\r\nhi"));
        self.send("PING");
        let lines = std::iter::from_fn(|| self.line(PATIENCE)).take_while(|line| line != "PONG\r\n");
        lines.filter(|line| line == "hi\r\n").count()
    }
}

#[test]
#[ignore = "needs nats-server"]
fn the_proxy_drops_freezes_and_cuts() {
    let mut nats = Nats::start();
    nats.restart();
    let proxy = Proxy::to_nats(&nats.address);
    let mut echo = Echo::connect(&proxy.address);
    assert_eq!(echo.returns(), 100);

    proxy.drop_messages(0.5);
    let returned = echo.returns();
    assert!((30..70).contains(&returned) && returned as u64 + proxy.dropped() == 100, "{returned}");

    proxy.freeze();
    echo.send("PING");
    assert_eq!(echo.line(Duration::from_millis(200)), None);
    proxy.restore();
    assert_eq!(echo.line(PATIENCE).unwrap(), "PONG\r\n");
    assert_eq!(echo.returns(), 100);

    proxy.cut();
    assert_eq!(echo.line(PATIENCE).unwrap(), "");
    proxy.restore();
    let mut echo = Echo::connect(&proxy.address);
    assert_eq!(echo.returns(), 100);
    proxy.lose_answer_to("PING");
    echo.send("PING");
    assert_eq!(echo.line(PATIENCE).unwrap(), "");
    assert!(proxy.has_lost_answer());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_commit_outlives_a_crash_and_a_promotion() {
    let mut primary = Postgres::start();
    primary.sql("CREATE TABLE numbers AS SELECT 1 AS number");
    primary.restart();
    assert!(primary.log().contains("automatic recovery"));

    let replica = primary.add_replica();
    primary.sql("INSERT INTO numbers VALUES (2)");
    primary.crash();
    replica.promote();
    replica.sql("INSERT INTO numbers VALUES (3)");
    assert_eq!(replica.sql("SELECT sum(number) FROM numbers"), "6");
}

//! The closing handshake of RFC 6455.

use angel_tests::{Server, Socket, Table};
use futures_util::SinkExt;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;

async fn send_and_close(socket: &mut Socket, text: String, code: u16) -> Option<u16> {
    socket.stream.feed(Message::text(text)).await.unwrap();
    socket.stream.send(Message::Close(Some(CloseFrame { code: code.into(), reason: "done".into() }))).await.unwrap();
    socket.closed().await
}

#[tokio::test]
async fn a_close_right_behind_a_request_is_echoed_and_the_request_stands() {
    let server = Server::start();
    for code in [1000, 1001, 4321] {
        let ping = json!({ "type": "ping" }).to_string();
        assert_eq!(send_and_close(&mut server.connect().await, ping, code).await, Some(code));
        let mut table = Table::new(&server, json!({})).await;
        let resign = json!({ "type": "resign", "match": table.id }).to_string();
        assert_eq!(send_and_close(&mut table.devil, resign, code).await, Some(code));
        assert_eq!(table.angel.expect(json!({ "type": "ended" })).await["outcome"]["reason"], "resigned");
    }
}

#[tokio::test]
async fn a_broken_frame_is_answered_with_its_code() {
    let server = Server::start();
    // A mask of zeros leaves the payload as it is.
    let frames: [(&str, &[u8], u16); 6] = [
        ("text that is not UTF-8", &[0x81, 0x82, 0, 0, 0, 0, 0xc3, 0x28], 1007),
        ("a reason that is not UTF-8", &[0x88, 0x83, 0, 0, 0, 0, 0x03, 0xe8, 0xff], 1007),
        ("no mask", &[0x81, 0x01, b'a'], 1002),
        ("a reserved bit", &[0xc1, 0x80, 0, 0, 0, 0], 1002),
        ("an unknown opcode", &[0x83, 0x80, 0, 0, 0, 0], 1002),
        ("a continuation of nothing", &[0x80, 0x80, 0, 0, 0, 0], 1002),
    ];
    for (what, bytes, code) in frames {
        let mut socket = server.connect().await;
        socket.stream.get_mut().write_all(bytes).await.unwrap();
        assert_eq!(socket.closed().await, Some(code), "{what}");
    }
}

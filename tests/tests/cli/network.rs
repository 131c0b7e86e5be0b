//! Connections that break at the worst moment, and TLS.

use std::sync::Arc;

use angel_tests::{Proxy, Server, User};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use crate::SHORT;

#[tokio::test(flavor = "multi_thread")]
async fn whichever_answer_is_lost_there_is_one_match_and_one_result() {
    let server = Server::start();
    let answers = [r#""welcome""#, r#""state""#, r#""your_turn""#, r#""side":"angel","at""#, "survived"];
    for (number, lost) in answers.into_iter().enumerate() {
        let proxy = Proxy::to(&server.address);
        proxy.lose_answer_with(lost);
        let user = User::at(&proxy.address);
        let words = format!("bot random-angel --name n{number} --house random-devil --games 1 --json --rules {SHORT}");
        let results = user.start(&words).json();
        assert!(proxy.has_lost_answer(), "{lost}");
        let matches = user.start(&format!("list --json --player n{number}")).json();
        assert_eq!((results.len(), matches.len()), (1, 1), "{lost}");
        assert_eq!((&results[0]["match"], &results[0]["plies"]), (&matches[0]["match"], &4.into()), "{lost}");
    }
}

#[tokio::test]
async fn a_name_whose_welcome_was_lost_is_still_the_users_at_the_next_command() {
    let server = Server::start();
    let proxy = Proxy::to(&server.address);
    let user = User::at(&proxy.address);
    proxy.lose_answer_with(r#""welcome""#);
    user.start("play --house random-devil --name ada").fails_with("the connection was lost");
    proxy.lose_answer_with(r#""state""#);
    assert!(user.start("play --house random-devil --name ada").types("resign\n").succeeds().contains("angel ada"));
    assert!(proxy.has_lost_answer());
    assert_eq!(user.start("list --json --player ada").json().len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_redirect_to_tls_is_named_and_so_is_tls_where_there_is_none() {
    let server = Server::start();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let user = User::at(&listener.local_addr().unwrap().to_string());
    let secure = format!("https://{}/", server.address);
    let answer = format!("HTTP/1.1 301 Moved\r\nlocation: {secure}api/v1/ws?join=owls\r\ncontent-length: 0\r\n\r\n");
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            assert_ne!(client.read(&mut [0; 4096]).await.unwrap(), 0);
            client.write_all(answer.as_bytes()).await.unwrap();
        }
    });
    for words in ["list", "play"] {
        user.start(words).fails_with(&format!("it redirects to {secure}; use that address"));
        User::at(&secure).start(words).fails_with("it does not speak TLS there");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_export_that_is_cut_short_fails_and_leaves_the_old_file() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let user = User::at(&listener.local_addr().unwrap().to_string());
    user.write("old.jsonl", "old");
    for (file, answer) in [
        ("new.jsonl", "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n3\r\n{}\n\r\n"),
        ("old.jsonl", "HTTP/1.0 200 OK\r\n\r\n{}\n{"),
    ] {
        let run = user.start(&format!("export --out {file}"));
        let (mut client, _) = listener.accept().await.unwrap();
        assert_ne!(client.read(&mut [0; 4096]).await.unwrap(), 0);
        client.write_all(answer.as_bytes()).await.unwrap();
        drop(client);
        run.fails_with("cut short");
        assert_eq!((user.home.path().read_dir().unwrap().count(), &*user.read("old.jsonl")), (1, "old"));
    }
}

/// Elsewhere the system's own store decides what HTTPS trusts, and `SSL_CERT_FILE` does not.
#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn tls_works_with_a_trusted_certificate_and_no_other() {
    let server = Server::start();
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_string()]).unwrap());
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    let provider = rustls::crypto::CryptoProvider::get_default().unwrap().clone();
    let config = rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = config.with_no_client_auth().with_single_cert(vec![own.cert.der().clone()], key);
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config.unwrap()));
    let (listener, upstream) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), server.address.clone());
    let mut user = User::at(&format!("wss://{}/", listener.local_addr().unwrap()));
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (handshake, mut upstream) = (acceptor.accept(client), TcpStream::connect(&upstream).await.unwrap());
            tokio::spawn(async move { copy_bidirectional(&mut handshake.await?, &mut upstream).await });
        }
    });
    user.env.push(("SSL_CERT_FILE", "trusted.pem".into()));

    user.write("trusted.pem", other.cert.pem());
    user.start("play --house random-devil").fails_with("certificate");
    user.start("list").fails_with("certificate");
    user.write("trusted.pem", own.cert.pem());
    user.start("play --house random-devil").types("resign\n").succeeds();
    assert_eq!(user.start("list --json").json().len(), 1);
}

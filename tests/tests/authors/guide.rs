//! Runs the commands of `docs/bots.md`, on a free port in place of the default one.

use std::process::Command;

use angel_tests::{binary, root};

use crate::process::Process;

#[tokio::test]
#[ignore = "needs Python and Node; run by .ci/examples"]
async fn the_guide_leads_to_a_finished_match() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("examples")).unwrap();
    for file in root().join("examples").read_dir().unwrap().map(Result::unwrap).filter(|file| file.path().is_file()) {
        std::fs::copy(file.path(), folder.path().join("examples").join(file.file_name())).unwrap();
    }
    let path = format!("{}:{}", binary("angel").parent().unwrap().display(), std::env::var("PATH").unwrap());
    let guide = std::fs::read_to_string(root().join("docs/bots.md")).unwrap();

    // The opening is run by the Python package's tests. The bridge needs the server that the last part starts.
    let (_, rest) = guide.split_once("\n## The bridge and the arena\n").unwrap();
    let (bridge, own_connection) = rest.split_once("\n## Your own connection\n").unwrap();
    let blocks = [own_connection, bridge].into_iter().flat_map(|part| part.split("```sh\n").skip(1));
    let mut blocks = blocks.map(|rest| rest.split("```").next().unwrap());
    let terminal = |block: &str| {
        let mut shell = Command::new("bash");
        shell.args(["-ec", block]).current_dir(&folder).env("PATH", &path).env("ANGEL_CONFIG_DIR", folder.path());
        shell.env("ANGEL_LISTEN", "127.0.0.1:0");
        shell
    };
    let mut server = Process::start(&mut terminal(blocks.next().unwrap()));
    let address = server.prints("http://").await;
    let mut bot = Process::start(terminal(blocks.next().unwrap()).env("ANGEL_SERVER", &address));
    bot.prints(&format!("connected to {address} as ada")).await;
    for block in blocks {
        assert!(Process::start(terminal(block).env("ANGEL_SERVER", &address)).succeeds().await, "{block}");
    }
    let result = bot.prints(&format!("{address}/m/")).await;
    assert!(result.contains(": won as the ") || result.contains(": lost as the "), "{result}");
}

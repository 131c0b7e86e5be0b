//! What it takes to run other people's servers in a test.

use std::net::TcpListener;
use std::path::PathBuf;

/// The path of an installed program. It is looked for in `folders`, and then on the `PATH`.
pub fn program(name: &str, mut folders: Vec<PathBuf>) -> PathBuf {
    folders.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let found = folders.into_iter().map(|folder| folder.join(&file)).find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("this test needs {name}, which is not installed; .ci/run names the packages"))
}

/// A free port of loopback. It lies below those that the system hands out, so it stays free while its server is down.
pub fn free_port() -> u16 {
    loop {
        let port = rand::random_range(10_000..32_000);
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}

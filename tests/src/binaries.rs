use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are a member of the workspace")
}

/// The path of `angel-server` or `angel`, freshly built. Cargo builds no other package's binaries for a test.
/// `ANGEL_TEST_BINARIES` names a folder with others to test, such as those of a release.
pub fn binary(name: &str) -> PathBuf {
    if let Some(folder) = std::env::var_os("ANGEL_TEST_BINARIES") {
        return Path::new(&folder).join(name).with_extension(std::env::consts::EXE_EXTENSION);
    }
    static BUILD: Once = Once::new();
    BUILD.call_once(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(root()).args(["build", "--quiet", "--workspace", "--bins"]);
        cargo.args((!cfg!(debug_assertions)).then_some("--release"));
        // Build scripts watch the variables that cargo sets for a test, and would run again.
        for (name, _) in std::env::vars()
            .filter(|(name, _)| ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.starts_with(prefix)))
        {
            cargo.env_remove(name);
        }
        assert!(cargo.status().expect("cargo runs").success(), "the binaries do not build");
    });
    let test = std::env::current_exe().expect("a test knows its path");
    test.ancestors().nth(2).expect("a test lies in deps").join(name).with_extension(std::env::consts::EXE_EXTENSION)
}

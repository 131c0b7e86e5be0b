//! The systemd unit. No test can boot a machine, so it is only read.

use std::process::Command;

use angel_tests::binary;

use crate::example;

#[test]
#[ignore = "needs systemd-analyze"]
fn the_unit_is_valid_waits_for_the_network_and_never_gives_up() {
    let unit = example("deploy/angel.service");
    for line in
        ["Wants=network-online.target", "After=network-online.target", "StartLimitIntervalSec=0", "RestartSec=2"]
    {
        assert!(unit.lines().any(|written| written == line), "{line}");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("angel.service");
    std::fs::write(&path, unit.replace("/usr/local/bin/angel-server", binary("angel-server").to_str().unwrap()))
        .unwrap();
    // A key that is misspelt, or in the wrong section, is only warned of.
    let verdict = Command::new("systemd-analyze").arg("verify").arg(path).output().unwrap();
    let warnings = String::from_utf8_lossy(&verdict.stderr);
    assert!(verdict.status.success() && !warnings.contains("angel.service"), "{warnings}");
}

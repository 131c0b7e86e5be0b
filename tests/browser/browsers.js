// Finds and starts the browser that ANGEL_TEST_BROWSER names: chromium, the default, or firefox.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { chromium, firefox } from "playwright-core";

export const IS_FIREFOX = process.env.ANGEL_TEST_BROWSER === "firefox";

/** A name that is not localhost makes a page insecure, as it is on a LAN. */
export const LAN_NAME = "angel.test";

/** Firefox talks to the test's server and to nobody else. Playwright's own profile switches off the rest. */
const FIREFOX_PREFERENCES = {
  "app.normandy.enabled": false,
  "app.update.auto": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.topsites.contile.enabled": false,
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "network.captive-portal-service.enabled": false,
  "network.dns.disabled": true,
  "network.dns.localDomains": LAN_NAME,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.server": "",
  "toolkit.telemetry.unified": false,
  "ui.prefersReducedMotion": 1,
};

export function launch(timeout) {
  if (IS_FIREFOX) {
    return firefox.launch({
      // This channel drives an unpatched Firefox, over WebDriver BiDi.
      channel: "moz-firefox",
      executablePath: find("FIREFOX", ["firefox-esr", "firefox"]),
      firefoxUserPrefs: FIREFOX_PREFERENCES,
      // Without it, a released Firefox ignores `services.settings.server`.
      env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
      timeout,
    });
  }
  return chromium.launch({
    executablePath: find("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", `--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1`],
    timeout,
  });
}

/** The path that a variable gives, or else that of the first of these programs on PATH. */
function find(variable, names) {
  const folders = process.env.PATH.split(path.delimiter);
  const onPath = folders.flatMap((folder) => names.map((name) => path.join(folder, name)));
  const found = process.env[variable] ?? onPath.find(existsSync);
  assert.ok(found, `no ${names[0]} on PATH; install it, or set ${variable} to its path`);
  return found;
}

// `npm run smoke` tries the built page in Firefox and in WebKit: it opens, computes, saves, copies a link and reloads.
// It needs `geckodriver` and `WebKitWebDriver` on the path, and a display.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { preview } from "vite";

const PORT = 41790;
const PATIENCE_MS = 30_000;
/** WebDriver's code for that key. */
const CONTROL = "\ue009";

const DRIVERS = { Firefox: "geckodriver", WebKit: "WebKitWebDriver" };

async function command(path, body, method = "POST") {
  const response = await fetch(`http://127.0.0.1:${PORT}${path}`, { method, headers: { "content-type": "application/json" }, body: body && JSON.stringify(body) });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`${path}: ${value.message}`);
  return value;
}

async function eventually(attempt) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(200)) {
    const result = await attempt().then((value) => ({ value }), () => undefined);
    if (result) return result.value;
  }
  return attempt();
}

async function tryPage(session, url) {
  const element = async (css) => `${session}/element/${Object.values(await command(`${session}/element`, { using: "css selector", value: css }))[0]}`;
  const click = async (css) => command(`${await element(css)}/click`, {});
  const act = (actions) => command(`${session}/actions`, { actions: [{ type: "key", id: "keyboard", actions }] });
  const press = (...keys) => act([...keys.map((value) => ({ type: "keyDown", value })), ...keys.map((value) => ({ type: "keyUp", value }))]);
  const read = (css) => command(`${session}/execute/sync`, { script: "const found = document.querySelector(arguments[0]); return found.value || found.textContent", args: [css] });
  const expectText = (css, pattern) => eventually(async () => assert.match(await read(css), pattern));

  await command(`${session}/url`, { url });
  await expectText("#figures", /mean 12\.24/);
  await click(".cm-content");
  await press(CONTROL, "a");
  for (const key of "7d6") await press(key);
  await expectText("#figures", /mean 24\.50/);
  await expectText("#saved", /^Saved/);

  await click("#share");
  await expectText("#share", /Copied/);
  await command(`${session}/refresh`, {});
  await expectText("#figures", /mean 24\.50/);

  await click("#sweep");
  await press(CONTROL, "v");
  await expectText("#sweep", /#v1=/);
  const link = await read("#sweep");
  await command(`${session}/url`, { url: `${url}#q=d2` });
  await expectText("#figures", /mean 1\.50/);
  await command(`${session}/url`, { url: link });
  await expectText("#figures", /mean 24\.50/);
}

for (const [name, driver] of Object.entries(DRIVERS)) {
  test(name, async (context) => {
    const server = await preview({ preview: { host: "127.0.0.1" } });
    context.after(() => server.close());
    const running = spawn(driver, [`--port=${PORT}`], { stdio: "ignore" });
    try {
      await eventually(() => command("/status", undefined, "GET"));
      const session = `/session/${(await command("/session", { capabilities: {} })).sessionId}`;
      await tryPage(session, server.resolvedUrls.local[0]).finally(() => command(session, undefined, "DELETE"));
    } finally {
      running.kill();
    }
  });
}

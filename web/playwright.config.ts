import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium = process.env.CHROMIUM ?? execSync("command -v chromium || command -v chromium-browser").toString().trim();
const port = process.env.PORT ?? 41766;
// The tests serve the page from a sub-path, as a static host might.
const baseURL = `http://127.0.0.1:${port}/some/folder/`;

export default defineConfig({
  testDir: "tests",
  reporter: "list",
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  // Installing the service worker is slow, so only the tests that are about it allow it.
  use: { baseURL, serviceWorkers: "block", launchOptions: { executablePath: chromium, args: ["--disable-quic", "--disable-gpu"] } },
  webServer: { command: `npx vite preview --host 127.0.0.1 --port ${port} --strictPort --base /some/folder/`, url: baseURL },
});

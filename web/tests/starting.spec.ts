import { test as base, expect } from "@playwright/test";
import { earlierBuild, host, secondBuild } from "./host";
import { cells, editor, open, write } from "./page";

const test = base.extend({
  async site({ page }, use) {
    const site = await host();
    await page.goto(site.url);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await use(site);
    site.close();
  },
});

test.use({ serviceWorkers: "allow" });

async function expectToWork(page, total) {
  await write(page, `d1+${total - 1}`);
  await expect.poll(() => cells(page)).toEqual([[String(total), "100.00%", "100.00%"]]);
}

/** Has the browser look for a new build, and waits until it has taken it or given it up. */
const lookForUpdate = (page) =>
  page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    while (installing && !["redundant", "activated"].includes(installing.state)) await new Promise((wake) => setTimeout(wake, 20));
  });

test("it asks only its own folder, and then works offline", async ({ page, context, baseURL }) => {
  const asked = [];
  context.on("request", (request) => asked.push(request.url()));
  await open(page);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  expect(asked.filter((url) => !url.startsWith(baseURL) && !/^(blob|data):/.test(url))).toEqual([]);
  await context.setOffline(true);
  await page.reload();
  await write(page, "d1+1");
  await expect.poll(() => cells(page)).toEqual([["2", "100.00%", "100.00%"]]);
});

test("it opens at once when the host hangs or fails", async ({ page, site }) => {
  for (const [index, trouble] of [503, "hang"].entries()) {
    site.trouble = trouble;
    await page.reload({ timeout: 10_000 });
    await expectToWork(page, index + 2);
  }
});

test("the old build works whole until the new one is whole", async ({ page, site }) => {
  const second = secondBuild();
  const engine = [...second.keys()].find((name) => name.endsWith(".wasm"));
  const unfinished = [
    new Map([...second].filter(([name]) => name !== engine)),
    new Map([...second, [engine, second.get(engine).subarray(0, 1000)]]),
    new Map([...second, ["index.html", second.get("index.html").slice(0, 4096)]]),
    new Map([...second, ["index.html", site.files.get("index.html")]]),
  ];
  for (const [index, files] of unfinished.entries()) {
    site.files = files;
    await lookForUpdate(page);
    await page.reload();
    await expectToWork(page, index + 2);
    await expect(page.locator("footer")).not.toContainText("Second build");
  }
  site.files = second;
  await lookForUpdate(page);
  await expect(page.getByRole("alert")).toContainText("A new version");
  await page.getByRole("button", { name: "Roll it" }).click();
  await expect(page.locator("#rolled")).toContainText("= 5");
  site.trouble = 503;
  await page.reload();
  await expect(page.locator("footer")).toContainText("Second build");
  await expectToWork(page, 9);
});

const DETOURS = {
  "redirects its folder to the page": { "/": "/index.html" },
  "redirects the page to its folder": { "/index.html": "/" },
  "forbids its folder": { "/": 403 },
};
for (const [habit, detours] of Object.entries(DETOURS)) {
  test(`it comes back from a host that ${habit}`, async ({ page }) => {
    const site = await host(detours);
    await page.goto(`${site.url}index.html`);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    site.trouble = 503;
    await page.goto(site.url);
    await expectToWork(page, 2);
    site.close();
  });
}

test("a build that changes only the page is not missed", async ({ page, site }) => {
  const second = secondBuild({ isPageAlone: true });
  for (const files of [new Map([...site.files, ["offline.js", second.get("offline.js")]]), second]) {
    site.files = files;
    await lookForUpdate(page);
  }
  await page.reload();
  await expect(page.locator("footer")).toContainText("Second build");
});

test("an emptied cache is filled again", async ({ page, site }) => {
  await page.evaluate(async () => Promise.all((await caches.keys()).map((key) => caches.delete(key))));
  await page.reload();
  await expect.poll(() => page.evaluate(async () => Boolean(await caches.match("index.html")))).toBe(true);
  site.trouble = 503;
  await page.reload();
  await expectToWork(page, 2);
});

const WRECKS = {
  "a redirect": { detours: { "/": "/index.html" }, spoil: () => undefined },
  "a short page": { detours: {}, spoil: (files) => files.set("index.html", files.get("index.html").subarray(0, 4096)) },
};
for (const [cause, { detours, spoil }] of Object.entries(WRECKS)) {
  test(`a browser whose earlier worker holds ${cause} takes the next build, and keeps its sheets`, async ({ page }) => {
    const site = await host(detours);
    const present = site.files;
    site.files = new Map([...present].filter(([name]) => name !== "offline.js"));
    await page.goto(site.url);
    await write(page, "# Mine\nd7");
    await expect(page.locator("#saved")).toHaveText("Saved");
    site.files = earlierBuild();
    spoil(site.files);
    await page.evaluate(() => navigator.serviceWorker.register("offline.js"));
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    const visit = async () => {
      await page.goto(site.url);
      await expect(page.locator("#figures")).toContainText("mean 4.00", { timeout: 3000 });
    };
    await expect(visit()).rejects.toThrow();
    site.files = present;
    await expect(visit).toPass();
    site.close();
  });
}

test.describe("on a first visit", () => {
  test.use({ serviceWorkers: "block" });

  test("the editor takes input before the engine has arrived, and a failed load can be tried again", async ({ page }) => {
    const held = [];
    await page.route("**/*.wasm", (route) => held.push(route), { times: 1 });
    await page.goto("", { waitUntil: "domcontentloaded" });
    await write(page, "2d2");
    await expect(editor(page)).toHaveText("2d2");
    await expect(page.locator("#saved")).toHaveText("Saved");
    await expect(page.locator("#status")).toHaveText("Loading…");
    await page.waitForTimeout(200);
    await held[0].abort();
    await page.getByRole("button", { name: "Run again" }).click();
    await expect(page.locator("#figures")).toContainText("mean 3.00");
    await expect(page.getByRole("alert")).toBeHidden();
  });
});

import { readdirSync, readFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { cells, open, write } from "./page";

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

test("the first load is at most 920 KB with Brotli", () => {
  const files = readdirSync("dist", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const bytes = files.reduce((sum, file) => sum + brotliCompressSync(readFileSync(`${file.parentPath}/${file.name}`)).length, 0);
  expect(bytes).toBeLessThanOrEqual(920_000);
});

for (const colorScheme of ["light", "dark"]) {
  for (const width of [360, 1280]) {
    test(`it is accessible and fits, ${colorScheme} at ${width} pixels`, async ({ page }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      await open(page, "4d6k3 # best three\n3d6+1");
      expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
      const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      expect(Number(/\d+/.exec(background)) < 128).toBe(colorScheme === "dark");
    });
  }
}

test("the keyboard goes into the editor, out again, and through the views", async ({ page }) => {
  await open(page);
  await page.getByLabel("Language").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("d2");
  for (const key of ["Tab", "Tab", "Tab", "ArrowRight"]) await page.keyboard.press(key);
  await expect.poll(() => cells(page)).toEqual([["1", "50.00%", "100.00%"], ["2", "50.00%", "50.00%"]]);
});

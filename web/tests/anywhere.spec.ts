import { readdirSync, readFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { cells, editor, open, press, write } from "./page";

test("the first load is at most 1,250 KB with Brotli", () => {
  const files = readdirSync("dist", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const bytes = files.reduce((sum, file) => sum + brotliCompressSync(readFileSync(`${file.parentPath}/${file.name}`)).length, 0);
  expect(bytes).toBeLessThanOrEqual(1_250_000);
});

for (const colorScheme of ["light", "dark"]) {
  for (const width of [360, 1280]) {
    test(`it is accessible and fits, ${colorScheme} at ${width} pixels`, async ({ page }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      const expectSound = async () => {
        expect((await new AxeBuilder({ page }).setLegacyMode().analyze()).violations).toEqual([]);
        const tooWide = (boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).length;
        expect(await page.locator("html, dialog[open]").evaluateAll(tooWide)).toBe(0);
      };
      await open(page, "set n = 3\nA: 4d6k3 # best three\n(n)d6+1");
      await expectSound();
      await write(page, 'def pick = best(d6, 3)\nB: if pick > 3 then "high" else "low"');
      await page.getByLabel("Strategy").first().check();
      await expect(page.locator("#strategy")).toBeVisible();
      await expectSound();
      for (const dialog of ["My sheets", "Examples", /^Syntax/]) {
        await press(page, dialog);
        await expectSound();
        await page.keyboard.press("Escape");
      }
      const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      expect(Number(/\d+/.exec(background)) < 128).toBe(colorScheme === "dark");
    });
  }
}

test("the keyboard goes into the editor, out again, and through the views", async ({ page }) => {
  await open(page);
  await page.getByRole("button", { name: "Examples" }).focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("d2");
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Tab", "ArrowRight"]) await page.keyboard.press(key);
  await expect.poll(() => cells(page)).toEqual([["1", "50.00%", "100.00%"], ["2", "50.00%", "50.00%"]]);
});

test("on a phone with its keyboard up, the answer is large and in view at the end of a long sheet", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 330 });
  await open(page, "# A note\n".repeat(30));
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.type("d20 >= 16");
  const answer = page.locator("#glance b");
  await expect(answer).toHaveText("25.00%");
  await expect(answer).toBeInViewport({ ratio: 1 });
  await expect(page.locator(".cm-line").last()).toBeInViewport();
  expect(await answer.evaluate((element) => parseFloat(getComputedStyle(element).fontSize))).toBeGreaterThan(22);
});

test("it draws a chart whatever the browser calls its language", async ({ page }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "language", { value: "en-US@posix" }));
  await open(page, "3d6");
  await expect(page.locator("#chart canvas")).toBeVisible();
});

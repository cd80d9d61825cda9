import { expect, test } from "@playwright/test";
import { cells, commandCells, editor, open, write } from "./page";

test("it opens on an example, and every example works", async ({ page }) => {
  await open(page);
  await expect(page.locator("#status")).toHaveText("Exact");
  for (const name of (await page.locator("#examples option").allTextContents()).slice(2)) {
    const before = await page.locator("#table").textContent();
    await page.getByLabel("Examples").selectOption(name);
    await expect(page.locator("#table"), name).not.toHaveText(before);
    await expect(page.locator("#status")).toHaveClass("good");
  }
});

test("it tells the languages apart, colours them, and can be overruled", async ({ page }) => {
  await open(page, "2d6 + 1 # function of luck");
  await expect(page.locator("#language option:checked")).toHaveText("Auto: rolls");
  await expect(page.locator(".is-atom")).toHaveText("2d6");
  await write(page, "X: d4\noutput X");
  await expect(page.locator("#language option:checked")).toHaveText("Auto: AnyDice");
  await expect(page.locator(".is-keyword")).toHaveText("output");
  await write(page, "3d4d2");
  await expect(page.locator("#figures")).toContainText("mean 3.44");
  await page.getByLabel("Language").selectOption("anydice");
  await expect(page.locator("#figures")).toContainText("mean 11.25");
});

test("a sheet runs as on the command line, and the sweep box overrides it", async ({ page }) => {
  const sheet = "# Two weapons\nset bonus = 1\ndef hit(sides) =\n  d(sides) + bonus\nAxe: hit(12)\nKnife: hit(4)";
  await open(page, sheet);
  await expect(page.locator("#language option:checked")).toHaveText("Auto: rolls");
  await expect(page.locator(".is-keyword")).toHaveText(["set", "def"]);
  await expect.poll(() => cells(page)).toEqual(commandCells(["run", "-"], sheet));
  await page.getByLabel("Sweep").fill("bonus=5");
  await expect.poll(() => cells(page)).toEqual(commandCells(["run", "-", "--set", "bonus=5"], sheet));
  await page.getByLabel("Sweep").fill("");
  await write(page, "DPS: 2d6");
  await page.getByRole("button", { name: 'Use "DPS"' }).click();
  await expect(page.locator("#figures")).toContainText("DPSmean 7.00");
  await write(page, "");
  await expect(page.locator("#status")).toHaveText("Nothing to show yet");
});

test("an error is underlined in place, and a rewrite applies with a click", async ({ page }) => {
  await open(page, "# 🎲\nd6\n1[🔥] + 3d10>=8");
  await expect.poll(async () => (await page.locator(".cm-lintRange-error").allTextContents()).join("")).toBe("3d10>=8");
  await expect(page.locator("#remarks")).toContainText("line 3");
  await page.getByRole("button", { name: "Use 3d10cs>=8" }).click();
  await expect(editor(page)).toContainText("1[🔥] + 3d10cs>=8");
  await expect.poll(async () => (await cells(page))[0]).toEqual(["1", "16.67%", "34.30%"]);
  await write(page, "4d6k3");
  await expect(page.locator("#remarks")).toContainText("Note, line 1");
});

test("the syntax card fits one screen, and the lesson fills row by row", async ({ page }) => {
  await open(page);
  await page.getByRole("button", { name: "Syntax" }).click();
  expect(await page.locator("#syntax").evaluate((card) => card.scrollHeight <= card.clientHeight)).toBe(true);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "How it works" }).click();
  // Each row is on show for only a moment, so note them all as they come.
  const said = await page.locator("#lesson-sum").evaluateHandle((line) => {
    const said = [];
    new MutationObserver(() => said.push(line.textContent)).observe(line, { childList: true });
    return said;
  });
  await page.locator("#lesson-dice").fill("3");
  await page.locator("#lesson-sides").fill("4");
  const rows = ["Ways for 2d4 to make 5: 1 + 1 + 1 + 1 = 4", "Ways for 3d4 to make 8: 3 + 4 + 3 + 2 = 12"];
  await expect.poll(() => said.jsonValue()).toEqual(expect.arrayContaining(rows));
});

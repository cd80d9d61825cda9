import { expect, test } from "@playwright/test";
import { allShort } from "../src/show/labels";
import { cells, choose, open, write } from "./page";

async function tipAt(page, share) {
  const plot = page.locator("#chart .u-over");
  const { width, height } = await plot.boundingBox();
  await plot.hover({ position: { x: 1 + share * (width - 2), y: height / 2 } });
  return page.locator(".tip b").allTextContents();
}

test("Every row ungroups a table, and pages through a long strategy", async ({ page }) => {
  await open(page, "3d6");
  await expect(page.getByLabel("Every row")).toBeHidden();
  await write(page, "20d6");
  await page.getByLabel("Every row").check();
  await expect.poll(async () => (await cells(page)).length).toBe(101);
  expect((await cells(page))[50].slice(0, 2)).toEqual(["70", "5.18%"]);

  await open(page, "let r = d450; best(r % 2, 0.5)", "&choices=true&all=true");
  await page.getByLabel("Page").fill("99");
  await page.keyboard.press("Enter");
  await expect(page.locator("#strategy tbody th").last()).toHaveText("450");
});

test("ten builds have ten colours, and the tip lists them all", async ({ page }) => {
  const builds = Array.from({ length: 10 }, (_, index) => `Level five fighter with ${index} rings and a very long greatsword: d12 + ${index}`);
  await open(page, builds.join("\n"), "&view=at-least");
  const inks = await page.locator("#legend .swatch").evaluateAll((all) => all.map((one) => getComputedStyle(one).backgroundColor.match(/\d+/g).map(Number)));
  const gaps = inks.flatMap((one, index) => inks.slice(index + 1).map((other) => Math.hypot(...one.map((part, place) => part - other[place]))));
  expect([inks.length, Math.min(...gaps) > 45]).toEqual([10, true]);
  expect(await tipAt(page, 0)).toEqual(Array(10).fill("100.00%"));
  for (const labels of [".tip span", "#legend .label", "#table thead th + th"]) {
    expect((await page.locator(labels).allTextContents()).map((text) => /\d/.exec(text)?.[0]).join("")).toBe("0123456789");
  }
});

test("labels are cut where they agree", () => {
  const labels = ["The great sword of fire, level 3, against a troll", "The great sword of fire, level 9, against a troll", "The great sword of ice, level 3, against a troll"];
  expect(allShort(labels, 20)).toEqual(["3", "9", "ice"].map((part) => expect.stringContaining(part)));
  expect(allShort(labels, 20).every((label) => label.length <= 20)).toBe(true);
  expect(allShort(["Axe", "Bow"], 20)).toEqual(["Axe", "Bow"]);
});

test("the tip rounds as the table does, and bars stand behind the column that they measure", async ({ page }) => {
  await open(page, "d160", "&all=true");
  expect(await tipAt(page, 0.5)).toEqual([(await cells(page))[80][1]]);
  const shares = () => page.locator("#table tbody tr:first-child td").evaluateAll((all) => all.map((cell) => cell.style.getPropertyValue("--share")));
  expect(await shares()).toEqual(["1", "0"]);
  await choose(page, "At least");
  await expect.poll(shares).toEqual(["0", "1"]);
});

test("a heat map stays when another output is added, and its grid is the first table", async ({ page }) => {
  await open(page, "3d6\nlet p = 6d6; {hits: count(p >= 5), ones: count(p == 1)}");
  await expect(page.locator("#chart .heat")).toBeVisible();
  await expect(page.locator("#below canvas")).toBeVisible();
  await expect(page.locator("#table th").first()).toHaveText("hits \\ ones");
});

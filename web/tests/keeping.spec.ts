import { deflateSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { cells, choose, editor, open, write } from "./page";

const STATE = { text: "(n)d4r1", sweep: "n=1", fractions: true, language: "rolls", dialect: "roll20", view: "at-most", arrangement: "transposed" };
const TABLE = [["(n)d4r1 (n=1)", "1/3 = 33.33%", "2/3 = 66.67%", "1 = 100.00%", "3.00", "0.82"]];

test("a link holds the whole state", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open(page, STATE.text, "&sweep=n=1&dialect=roll20&fractions=true&language=rolls");
  await choose(page, "At most");
  await choose(page, "Transposed");
  await page.getByRole("button", { name: "Copy link" }).click();
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(link).toMatch(/\/some\/folder\/#v1=[\w-]+$/);
  const other = await context.newPage();
  await other.goto(link);
  await expect.poll(() => cells(other)).toEqual(TABLE);
});

test("links and drafts of version 1 open", async ({ page }) => {
  await page.goto(`#v1=${deflateSync(JSON.stringify(STATE)).toString("base64url")}`);
  await expect.poll(() => cells(page)).toEqual(TABLE);
  await page.evaluate((state) => localStorage.setItem("oddly-draft", JSON.stringify({ version: 1, state })), STATE);
  await open(page);
  await expect.poll(() => cells(page)).toEqual(TABLE);
});

test("a reload keeps the draft, and someone's link leaves it alone", async ({ page }) => {
  await open(page);
  await write(page, "5d8 # mine");
  await page.reload();
  await expect(editor(page)).toHaveText("5d8 # mine");
  await page.goto("#q=2d6%2B3");
  await expect(page.locator("#figures")).toContainText("mean 10.00");
  await write(page, "2d6+4");
  await expect(page.locator("#figures")).toContainText("mean 11.00");
  await page.getByRole("button", { name: "Back to my draft" }).click();
  await expect(editor(page)).toHaveText("5d8 # mine");
});

test("a damaged link gives a message and a working page", async ({ page }) => {
  const packed = (text) => `#v1=${deflateSync(text).toString("base64url")}`;
  const cut = packed(JSON.stringify(STATE)).slice(0, -9);
  for (const fragment of [cut, "#v1=%%", "#v9=abc", "#nonsense", packed('{"text":7}'), packed(" ".repeat(9e6)), "#q=d6&view=up"]) {
    await page.goto("about:blank");
    await page.goto(fragment);
    await expect(page.getByRole("alert")).toContainText("This link cannot be opened");
    await expect(page.locator("#status")).toHaveText("Exact");
  }
});

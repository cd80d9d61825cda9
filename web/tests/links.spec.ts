import { deflateSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { cells, choose, editor, open, press, write } from "./page";

const STATE = { text: "(n)d4r1", sweep: "n=1", fractions: true, language: "rolls", dialect: "roll20", view: "at-most", arrangement: "transposed" };
const TABLE = [["(n)d4r1", "1/3 = 33.33%", "2/3 = 66.67%", "1 = 100.00%", "3.00", "0.82"]];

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

test("links, drafts and sheets of version 1 open", async ({ page }) => {
  await page.goto(`#v1=${deflateSync(JSON.stringify(STATE)).toString("base64url")}`);
  await expect.poll(() => cells(page)).toEqual(TABLE);
  await page.evaluate((state) => localStorage.setItem("oddly-draft", JSON.stringify({ version: 1, state })), STATE);
  await open(page);
  await expect.poll(() => cells(page)).toEqual(TABLE);
  await page.reload();
  await expect.poll(() => cells(page)).toEqual(TABLE);
  expect(await page.evaluate(() => localStorage.length)).toBe(1);

  const sheet = { version: 1, edited: 4e12, state: { text: "# Later\nd4" }, versions: [{ edited: 3e12, state: STATE }] };
  await page.evaluate((sheet) => localStorage.setItem("oddly-sheet-7", JSON.stringify(sheet)), sheet);
  await press(page, "My sheets");
  await page.getByText("Earlier versions (1)").click();
  await press(page, "Go back to this");
  await expect(page.locator("#sheet-name")).toHaveText(STATE.text);
  await expect.poll(() => cells(page)).toEqual(TABLE);
});

test("a link opens with the punctuation that a chat leaves on it", async ({ page }) => {
  const packed = `#v1=${deflateSync(JSON.stringify(STATE)).toString("base64url")}`;
  const links = [".", ")", ").", "]", ">", ",", "!", "%29"].map((end) => [packed + end, STATE.text]);
  links.push(["#q=(d4)d6).", "(d4)d6"], ["#q=max(d6,d8)", "max(d6,d8)"], ["#q=3d6!", "3d6!"], ["#q=d6&view=at-least.", "d6"]);
  links.push([packed.replace("=", "%3D"), STATE.text], ["#q%3dd8&view%3Dat-most", "d8"]);
  await open(page);
  for (const [fragment, text] of links) {
    await page.goto("#q=0");
    await expect(editor(page)).toHaveText("0");
    await page.goto(fragment);
    await expect(editor(page), fragment).toHaveText(text);
  }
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

test("the clipboard is asked during the click, and the link offered in its place goes with the next change", async ({ page }) => {
  await page.addInitScript(() => {
    navigator.clipboard.write = () => {
      window.wasAsked = true;
      return Promise.reject(new Error("refused"));
    };
  });
  await open(page, "d6");
  const wasAskedAtOnce = await page.locator("#share").evaluate((button) => {
    button.click();
    return window.wasAsked;
  });
  expect(wasAskedAtOnce).toBe(true);
  await expect(page.getByRole("alert")).toContainText("#v1=");
  await write(page, "d8");
  await expect(page.getByRole("alert")).toBeHidden();
});

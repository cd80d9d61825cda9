import { expect, test } from "@playwright/test";
import { choose, downloaded, editor, open, press, write } from "./page";

async function sheetNames(page) {
  await press(page, "My sheets");
  const names = await page.locator("#sheets .name").allTextContents();
  await page.keyboard.press("Escape");
  return names;
}

async function openSheet(page, name) {
  await press(page, "My sheets");
  await page.locator("#sheets .name").getByText(name, { exact: true }).click();
}

test("two tabs on one sheet each keep their text", async ({ page, context }) => {
  await open(page);
  await write(page, "# Shared\nd6");
  const other = await context.newPage();
  await open(other);
  await expect(editor(other)).toContainText("# Shared");
  await write(page, "# First\nd8");
  await expect(other.locator("#saved")).toHaveText("Changed in another tab");
  await choose(other, "At least");
  await write(other, "# Second\nd10");
  await expect(other.getByRole("alert")).toContainText("Another tab");
  for (const [tab, text] of [[page, "# Firstd8"], [other, "# Secondd10"]]) {
    await tab.reload();
    await expect(editor(tab)).toHaveText(text);
    expect(await sheetNames(tab)).toEqual(["Second", "First"]);
  }
});

test("undo goes back neither past a reload nor into another sheet", async ({ page }) => {
  await open(page);
  await write(page, "5d8 # mine");
  await page.reload();
  await editor(page).press("ControlOrMeta+z");
  await expect(editor(page)).toHaveText("5d8 # mine");
  await press(page, "My sheets");
  await press(page, "New sheet");
  await write(page, "d4");
  await openSheet(page, "5d8 # mine");
  await editor(page).press("ControlOrMeta+z");
  await page.reload();
  await expect(editor(page)).toHaveText("5d8 # mine");
});

test("an example or a link replaces nothing, and becomes a sheet when it is edited or saved", async ({ page }) => {
  await open(page);
  await write(page, "# Mine\n5d8");
  await press(page, "Examples");
  await press(page, "Craps");
  expect(await sheetNames(page)).toEqual(["Mine"]);
  await page.locator("#keep").click();
  await open(page, "\\ Theirs \\\noutput 2d6");
  await expect(page.locator("#saved")).toHaveText("From a link");
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.type("+4");
  await openSheet(page, "Mine");
  await expect(editor(page)).toHaveText("# Mine5d8");
  expect(await sheetNames(page)).toEqual(["Theirs", "Craps: the pass line", "Mine"]);
  await openSheet(page, "Theirs");
  await expect(page.locator("#figures")).toContainText("mean 11.00");
});

test("text that is typed over, or rubbed out letter by letter, can be had back", async ({ page }) => {
  const long = "Greatsword with a bonus: 2d6 + 4";
  await open(page);
  await write(page, "d12+1");
  await write(page, long);
  for (let left = long.length; left > 0; left--) await page.keyboard.press("Backspace");
  await page.keyboard.type("d2");
  await page.reload();
  await press(page, "My sheets");
  await page.getByText("Earlier versions").click();
  await expect(page.locator("#sheets pre")).toHaveText([long, "d12+1", /Ability scores/]);
  await page.getByRole("button", { name: "Go back to this" }).first().click();
  await expect(editor(page)).toHaveText(long);
  await press(page, "My sheets");
  await expect(page.locator("#sheets pre").first()).toHaveText("d2");
});

test("many edits keep thirty versions, the oldest among them", async ({ page }) => {
  await open(page);
  for (let edit = 1; edit <= 34; edit++) await write(page, String(edit * 1111));
  await press(page, "My sheets");
  await expect(page.locator("#sheets pre")).toHaveCount(30);
  await expect(page.locator("#sheets pre").last()).toContainText("Ability scores");
});

test("sheets go to files and come from them, and can be deleted", async ({ page }) => {
  const text = "# Épée: à deux mains\n2d6+1";
  await open(page);
  await write(page, text);
  await press(page, "My sheets");
  expect(await downloaded(page, "Save to a file")).toEqual({ name: "épée-à-deux-mains.oddly", text });
  const file = (name, buffer) => ({ name, mimeType: "text/plain", buffer });
  const fromNotepad = `\ufeff${text.replace("2d6", "3d6").replace("\n", "\r\n")}`;
  for (const encoding of ["utf8", "utf16le"]) {
    await write(page, "d2");
    await page.locator("#file").setInputFiles(file("a.oddly", Buffer.from(fromNotepad, encoding)));
    await expect(editor(page)).toHaveText("# Épée: à deux mains3d6+1");
    await expect(page.locator("#figures")).toContainText("mean 11.50");
  }
  await page.locator("#file").setInputFiles([file("old.txt", Buffer.from(text, "latin1")), file("big.txt", Buffer.alloc(2e6, "1"))]);
  await expect(page.getByRole("alert")).toContainText(/old.txt .* not UTF-8.* big.txt .* larger than 1 MiB/);
  page.on("dialog", (question) => question.accept());
  await press(page, "My sheets");
  await press(page, "Delete Épée");
  await expect(page.locator("#sheets .name")).toHaveText(["d2", "d2"]);
});

test("a browser that will not save says so, and the tab still has every sheet", async ({ page }) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new Error("full");
    };
  });
  await open(page);
  await write(page, "7d7");
  await expect(page.getByRole("alert")).toContainText("not keeping your work");
  await press(page, "Examples");
  await press(page, "Craps");
  await openSheet(page, "7d7");
  await expect(page.locator("#saved")).toHaveText("Not saved");
  await expect(page.locator("#figures")).toContainText("mean 28.00");
});

test("what a newer release stored is left alone", async ({ page }) => {
  const stored = { "oddly-draft": "{", "oddly-sheet-1": '{"version":2,"state":{"text":"d3"}}' };
  await open(page);
  await page.evaluate((stored) => Object.assign(localStorage, stored), stored);
  await page.reload();
  await write(page, "d5");
  expect(await sheetNames(page)).toEqual(["d5"]);
  expect(await page.evaluate(() => ({ ...localStorage }))).toMatchObject(stored);
});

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

test("a deleted sheet can be had back for 30 days, and a tab that holds it says so", async ({ page, context }) => {
  await open(page);
  await write(page, "# Mine\nd6");
  const other = await context.newPage();
  await open(other);
  await press(page, "My sheets");
  await press(page, "Delete Mine");
  await expect(other.locator("#saved")).toHaveText("Deleted");
  await press(page, "Undo deleting Mine");
  await expect(other.locator("#saved")).toHaveText("Saved");
  await expect(page.getByText("Earlier versions (1)")).toBeVisible();
  await press(page, "Delete Mine");
  for (const [days, kept] of [[29, 1], [31, 0]]) {
    await page.clock.setFixedTime(Date.now() + days * 86_400_000);
    await page.reload();
    await press(page, "My sheets");
    await expect(page.locator("#deleted li")).toHaveCount(kept);
  }
});

const storedTexts = (page) => page.evaluate(() => JSON.parse(Object.values(localStorage)[0]).versions.map(({ state }) => state.text));

test("the versions that differ most stay, and the list shows what differs", async ({ page }) => {
  const pasted = Array.from({ length: 30 }, (_, line) => `Blow ${line}: d6 + ${line}`).join("\n");
  const draft = (number) => `${"# A long note\n".repeat(40)}d6 + ${number * 1111}\n${"# A long note\n".repeat(40)}`;
  await open(page);
  await write(page, pasted);
  for (let number = 1; number <= 34; number++) await write(page, draft(number));
  expect(await storedTexts(page)).toContain(pasted);
  await press(page, "My sheets");
  await expect(page.locator("#sheets pre").first()).toHaveText(`d6 + ${33 * 1111}`);
});

test("huge pastes cost none of the earlier versions", async ({ page }) => {
  await open(page);
  for (const text of ["d12+1111", "d12+2000", `#${"a".repeat(216_000)}`, "d8+3000", `#${"b".repeat(216_000)}`, "d4+4000", "d2"]) await write(page, text);
  const texts = await storedTexts(page);
  expect(texts.map((text) => text.slice(0, 8))).toEqual(["d4+4000", "#bbbbbbb", "d8+3000", "d12+2000", "d12+1111", "# Abilit"]);
});

test("nearly full storage keeps the versions, says so, and saves once there is room", async ({ page }) => {
  await open(page);
  await write(page, "d12+1");
  await page.evaluate(() => {
    let filler = "";
    for (let more = 1 << 23; more > 0; more >>= 1) {
      try {
        localStorage.setItem("filler", filler + "x".repeat(more));
        filler += "x".repeat(more);
      } catch {
        continue;
      }
    }
  });
  await write(page, "d12+1000");
  await expect(page.locator("#saved")).toHaveText("Not saved");
  await page.evaluate(() => localStorage.removeItem("filler"));
  expect(await storedTexts(page)).toHaveLength(1);
  await page.keyboard.type("0");
  await expect(page.locator("#saved")).toHaveText("Saved");
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a second tab keeps the first one's settings, and a stale tab saves the latest text", async ({ page, context }) => {
  await open(page);
  await write(page, "d6");
  const other = await context.newPage();
  await open(other);
  await page.getByLabel("Dialect").selectOption("roll20");
  await expect(other.getByLabel("Dialect")).toHaveValue("roll20");
  await write(other, "d8 # \ufffd");
  await expect(page.locator("#saved")).toHaveText("Changed in another tab");
  await press(page, "My sheets");
  const { text } = await downloaded(page, "Save to a file");
  expect(text).toBe("d8 # \ufffd");
  await page.reload();
  await expect(page.getByLabel("Dialect")).toHaveValue("roll20");
  await page.locator("#file").setInputFiles({ name: "a.oddly", mimeType: "text/plain", buffer: Buffer.from(`2${text}`) });
  await expect(page.locator("#figures")).toContainText("mean 9.00");
});

test("all sheets go to one file and come back, once each", async ({ page }) => {
  const state = { text: "# Old\nd4r1", dialect: "roll20" };
  const versionOne = JSON.stringify({ version: 1, sheets: [{ edited: 2e12, state, versions: [{ edited: 1e12, state: { text: "d3" } }] }] });
  const take = (text) => page.locator("#exported").setInputFiles({ name: "all.json", mimeType: "application/json", buffer: Buffer.from(text) });
  await page.addInitScript(() => (navigator.storage.persist = async () => false));
  await open(page);
  await write(page, "# Mine\nd6");
  await take(versionOne);
  await expect(page.locator("#not-persistent")).toBeVisible();
  const { text } = await downloaded(page, "Export all");
  await page.evaluate(() => localStorage.clear());
  for (let time = 0; time < 2; time++) {
    await page.reload();
    await take(text);
    await expect(page.locator("#sheets .name")).toHaveText(["Old", "Mine"]);
  }
  expect((await downloaded(page, "Export all")).text).toBe(text);
  expect(JSON.parse(text).sheets[0]).toMatchObject(JSON.parse(versionOne).sheets[0]);
  await take(text.slice(0, -9));
  await expect(page.getByRole("alert")).toContainText("not a whole file");
});

test("a reload keeps an example, Back returns to the link before it, and saving that twice makes one sheet", async ({ page }) => {
  await open(page, "# Theirs\nd8");
  await press(page, "Examples");
  await press(page, "Craps");
  await choose(page, "At least");
  await page.reload();
  await expect(page.locator("#sheet-name")).toContainText("Craps");
  await expect(page.getByLabel("At least")).toBeChecked();
  await press(page, "How it works");
  await page.goBack();
  await expect(page.locator("dialog[open]")).toHaveCount(0);
  await expect(editor(page)).toHaveText("# Theirsd8");
  await page.locator("#keep").click();
  await open(page, "# Theirs\nd8");
  await page.locator("#keep").click();
  expect(await sheetNames(page)).toEqual(["Theirs"]);
});

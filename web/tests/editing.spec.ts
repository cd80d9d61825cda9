import { expect, test } from "@playwright/test";
import { WORDS } from "../src/edit/words";
import { cells, commandCells, editor, oddly, open, press, write } from "./page";

test("it opens on an example, and every example works", async ({ page }) => {
  await open(page);
  await expect(page.locator("#status")).toHaveText("Exact");
  for (const card of await page.locator("#examples button").all()) {
    const before = await page.locator("#answer").textContent();
    await press(page, "Examples");
    await card.click();
    await expect(page.locator("#answer")).not.toHaveText(before);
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
  await expect(page.locator(".is-labelName")).toHaveText(["Axe:", "Knife:"]);
  await page.getByLabel("Sweep").fill("bonus=5");
  await expect(page.locator(".stepper")).toHaveCount(0);
  await expect.poll(() => cells(page)).toEqual(commandCells(["run", "-", "--set", "bonus=5"], sheet));
  await page.getByLabel("Sweep").fill("");
  await write(page, "DPS: 2d6");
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
  await write(page, "X: 3\nloop N over {1..2} { 2d6 }");
  await expect(page.getByRole("button", { name: "Add output" })).toBeVisible();
  await write(page, "4d6k3");
  await expect(page.locator("#remarks")).toContainText("Note, line 1");
});

test("three mistakes are all underlined, and listed with their hints and rewrites", async ({ page }) => {
  const sheet = 'A: 2d6 +* 3\nB: largest_sett(5d6)\nC: 3d6\nD: {hits: d6} * "two"';
  const { errors } = JSON.parse(oddly(["batch"], JSON.stringify({ program: sheet })));
  const items = page.locator("#remarks li");
  await open(page, sheet);
  await expect(items.locator("strong")).toHaveText(["Error, line 1:", "Error, line 2:", "Error, line 4:"]);
  await expect(page.locator("#glance")).toContainText("3 errors");
  const underlined = page.locator(".cm-line", { has: page.locator(".cm-lintRange-error") });
  await expect(underlined).toHaveText([/^A/, /^B/, /^D/]);
  for (const [index, { message, hint, rewrites = [] }] of errors.entries()) {
    for (const text of [message, hint ?? message]) await expect(items.nth(index)).toContainText(text.replaceAll("`", ""));
    await expect(items.nth(index).getByRole("button")).toHaveCount(rewrites.length);
  }
  await write(page, sheet.replace("largest_sett", "largest_set"));
  await expect(underlined).toHaveText([/^A/, /^D/]);
});

test("a hint is for the language of the slip, and names no flag", async ({ page }) => {
  await open(page);
  for (const [text, hint] of [
    ["outpt 2d6", "output"],
    ["output [highest 3 of 4d6", "never closed"],
    ["output 4d6kh3", "write [highest 3 of 4d6]"],
    ["Stat: [highest 3 of 4d6]\nAxe: d12", "write highest(4d6, 3)"],
    ["d20 + x", "x=15 in Sweep"],
    ["10000000d100000//2", "use fewer or smaller dice"],
  ]) {
    await write(page, text);
    await expect(page.locator("#remarks p").first(), text).toContainText(hint);
    await expect(page.locator("#remarks")).not.toContainText("--");
  }
});

test("words and the user's names are completed, but not dice, comments or whole words", async ({ page }) => {
  const offered = page.locator(".cm-completionLabel");
  await open(page);
  await write(page, "def lance(reach) = d12 + reach\n");
  await page.keyboard.type("la");
  await expect(offered).toHaveText(["lance", "largest_set"]);
  // The editor ignores a key that comes just as the list opens.
  await page.waitForTimeout(100);
  await page.keyboard.press("Tab");
  await page.keyboard.type("(1)");
  await expect(page.locator("#figures")).toContainText("mean 7.50");
  for (const typed of ["\n# la", "\n2d6ro", "\nd20 adv", "\ndef la"]) {
    await page.keyboard.type(typed);
    await page.waitForTimeout(200);
    await expect(offered, typed).toHaveCount(0);
  }
  await write(page, "DAMAGE: d6\noutput DAMAGE");
  await expect(page.locator("#language option:checked")).toHaveText("Auto: AnyDice");
  await page.keyboard.type(" + DA");
  await expect(offered).toHaveText(["DAMAGE"]);
});

test("a set with one value gets a stepper, and the odds follow it", async ({ page }) => {
  await open(page, "set ac = 10 # armour\nset n = 1..1\nset bonus = 0\nd20 + bonus + 0 * n >= ac");
  await expect(page.locator(".stepper code")).toHaveText(["ac", "bonus"]);
  await press(page, "Lower ac");
  await expect(page.locator(".bars dd")).toHaveText("60.00%");
  const bonus = page.getByRole("spinbutton", { name: "bonus" });
  for (const chance of ["55.00%", "50.00%"]) {
    await bonus.press("ArrowDown");
    await expect(page.locator(".bars dd")).toHaveText(chance);
  }
  await expect(bonus).toBeFocused();
  await expect(editor(page)).toContainText("set ac = 9 # armourset n = 1..1set bonus = -2");
});

test("the button rolls each output of a sheet", async ({ page }) => {
  await open(page, "Fixed: 3d1 + 1\nLarge: d1000000000");
  await press(page, "Roll it");
  await expect(page.locator("#rolled li")).toHaveText([/^Fixed: .*1, 1, 1.* = 4/, /^Large: /]);
  const first = await page.locator("#rolled").textContent();
  await press(page, "Roll it");
  await expect(page.locator("#rolled")).not.toHaveText(first);
  await write(page, "output d6");
  await expect(page.locator("#rolled")).toBeEmpty();
  await expect(page.locator("#roll")).toBeHidden();
});

test("every function that is offered is the engine's, and the syntax card has every word", async ({ page }) => {
  const unknown = (name) => oddly(["batch"], JSON.stringify({ expr: `${name}(1)` })).includes("there is no function");
  expect(unknown("nonsense")).toBe(true);
  const called = Object.entries(WORDS.rolls.functions).filter(([, use]) => use.startsWith("("));
  expect(called.map(([name]) => name).filter(unknown)).toEqual([]);
  await open(page);
  const card = await page.locator("#forms button").allTextContents();
  const words = Object.values(WORDS).flatMap(({ keywords, functions }) => Object.keys({ ...keywords, ...functions }));
  expect(words.filter((word) => !card.join(" ").split(/\W+/).includes(word))).toEqual([]);
});

test("the lesson can be stepped through by keyboard", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await open(page);
  await press(page, "How it works");
  await expect(page.locator("#lesson-sum")).toContainText("4d6 to make 14");
  for (const [key, said] of [["ArrowUp", "3d6 to make 14"], ["ArrowUp", "2d6 to make 12: 1"], ["ArrowLeft", "2d6 to make 11: 1 + 1 = 2"]]) {
    await page.locator("#lesson-table").press(key);
    await expect(page.locator("#lesson-sum")).toContainText(said);
  }
  for (const [button, said] of [["Next", "2d6 to make 12"], ["Next", "3d6 to make 3"], ["Back", "2d6 to make 12"]]) {
    await page.getByRole("button", { name: button }).press("Enter");
    await expect(page.locator("#lesson-sum")).toContainText(said);
  }
});

test("the lesson fills row by row", async ({ page }) => {
  await open(page);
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

test("a plus sign and a percent get steppers, and a comment gets none", async ({ page }) => {
  await open(page, "# Try; set ac = 3\nset bonus = +5\nset rate = 30%\nbonus + (if happens(rate) then 10 else 0)");
  await expect(page.locator(".stepper code")).toHaveText(["bonus", "rate"]);
  await press(page, "Raise rate");
  await expect(page.locator("#figures")).toContainText("mean 8.10");
  await page.getByRole("spinbutton", { name: "bonus" }).click();
  await page.keyboard.type("7");
  await expect(page.locator("#figures")).toContainText("mean 10.10");
});

test.describe("on a phone", () => {
  test.use({ hasTouch: true, isMobile: true, viewport: { width: 360, height: 640 }, reducedMotion: "reduce" });

  test("the lesson keeps its cell in view, takes arrows at once and taps, and ends in a chance", async ({ page }) => {
    await open(page);
    await press(page, "How it works");
    await expect(page.locator("#lesson-chance")).toContainText("146 / 1296 = 11.27%");
    await expect(page.locator(".target")).toBeInViewport();
    await page.keyboard.press("ArrowRight");
    await expect(page.locator("#lesson-sum")).toContainText("4d6 to make 15");
    await page.locator("#lesson-table").getByText("21", { exact: true }).last().tap();
    await expect(page.locator("#lesson-sum")).toContainText("3d6 to make 13");
  });

  test("Syntax can be closed from its end, and a finger fits each control", async ({ page }) => {
    await open(page, "set n = 3\n(n)d6");
    const smallest = (controls) => Math.min(...controls.flatMap((control) => [control.offsetWidth, control.offsetHeight]));
    expect(await page.locator("button:visible, select:visible, .choice label, .stepper input").evaluateAll(smallest)).toBeGreaterThanOrEqual(44);
    await press(page, "Syntax");
    await page.locator("#forms button").last().scrollIntoViewIfNeeded();
    await expect(page.getByRole("button", { name: "Close" })).toBeInViewport({ ratio: 1 });
  });
});

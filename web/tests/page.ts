import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";

export const editor = (page) => page.getByRole("textbox", { name: "Rolls or an AnyDice program" });
export const choose = (page, name) => page.locator(".choice").getByText(name, { exact: true }).click();

export async function open(page, text = "", more = "") {
  await page.goto(text ? `#q=${encodeURIComponent(text)}${more}` : "");
  await expect(page.locator("#status")).not.toHaveText(/…/);
}

/** Replaces the text. `fill` selects behind the editor's back, and on a busy machine the editor can undo that. */
export async function write(page, text) {
  await editor(page).press("ControlOrMeta+a");
  await (text ? page.keyboard.insertText(text) : page.keyboard.press("Backspace"));
}

export const press = (page, name) => page.getByRole("button", { name }).click();

export async function downloaded(page, button) {
  const coming = page.waitForEvent("download");
  await press(page, button);
  const file = await coming;
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
}

export function cells(page) {
  return page.locator("#table tbody tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

export function oddly(words, input = "") {
  const folder = process.env.CARGO_TARGET_DIR ?? "../target";
  return execFileSync(`${folder}/debug/oddly`, words, { input, stdio: "pipe" }).toString();
}

/** The body of the command line's table, with its tiny probabilities as the percentages that the page has. */
export function commandCells(words, input = "") {
  const rows = oddly([...words, "--format", "markdown"], input).split("\n").filter((line) => line.startsWith("| "));
  const inPercent = (cell) => cell.replace(/e(-\d+)$/, (_, power) => `e${Number(power) + 2}%`);
  return rows.slice(1).map((row) => row.slice(2, -2).split(" | ").map(inPercent));
}

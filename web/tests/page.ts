import { execFileSync } from "node:child_process";
import { expect } from "@playwright/test";

export const editor = (page) => page.getByRole("textbox", { name: "Rolls or an AnyDice program" });
export const choose = (page, name) => page.locator(".choice").getByText(name, { exact: true }).click();

export async function open(page, text = "", more = "") {
  await page.goto(text ? `#q=${encodeURIComponent(text)}${more}` : "");
  await expect(page.locator("#status")).not.toHaveText("Loading…");
}

/** Replaces the text. `fill` selects behind the editor's back, and on a busy machine the editor can undo that. */
export async function write(page, text) {
  await editor(page).press("ControlOrMeta+a");
  await (text ? page.keyboard.insertText(text) : page.keyboard.press("Backspace"));
}

export function cells(page) {
  return page.locator("#table tbody tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

export function oddly(words, input = "") {
  const folder = process.env.CARGO_TARGET_DIR ?? "../target";
  return execFileSync(`${folder}/debug/oddly`, words, { input, stdio: "pipe" }).toString();
}

/** The body of the command line's table. */
export function commandCells(words, input = "") {
  const rows = oddly([...words, "--format", "markdown"], input).split("\n").filter((line) => line.startsWith("| "));
  return rows.slice(1).map((row) => row.slice(2, -2).split(" | "));
}

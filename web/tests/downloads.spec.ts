import { expect, test } from "@playwright/test";
import { cells, choose, downloaded, oddly, open, write } from "./page";

test("downloads are the command line's files, for counts beyond a machine word too", async ({ page }) => {
  const program = "output 70d6 output [highest 9 of 40d20] output 45d{1,1,2,5} + 30d4";
  await open(page, program, "&fractions=true");
  for (const format of ["csv", "json"]) {
    expect((await downloaded(page, format.toUpperCase())).text).toBe(oddly(["run", "-", "--counts", "--format", format], program));
  }
  expect((await downloaded(page, "SVG")).text).toMatch(/<svg[^]*output 3/);
});

test("a CSV with a label outside ASCII starts with the mark that Excel needs", async ({ page }) => {
  const program = 'output d2 named "épée" output d3 named "剣"';
  await open(page, program);
  for (const [format, mark] of [["csv", "\ufeff"], ["json", ""]]) {
    const printed = oddly(["run", "-", "--format", format], program);
    expect(printed).toMatch(/^[^\ufeff]*épée/);
    expect((await downloaded(page, format.toUpperCase())).text).toBe(mark + printed);
  }
});

test("an at-least CSV says so, in its name and in its headings", async ({ page }) => {
  await open(page, "# Two dice\nd2\nd3");
  await choose(page, "At least");
  const { name, text } = await downloaded(page, "CSV");
  expect(name).toBe("two-dice-at-least.csv");
  expect(text).toMatch(/^outcome,"d2 \(at least\)","d3 \(at least\)",title\n1,1(\.0)?,1/);
});

test("a download is not dropped for another, or for typing", async ({ page }) => {
  const names = [];
  page.on("download", (file) => names.push(file.suggestedFilename()));
  await open(page, "1000d6", "&fractions=true");
  await page.locator("[data-format]:visible").evaluateAll((buttons) => buttons.forEach((button) => button.click()));
  await write(page, "d2");
  await expect.poll(() => names.toSorted()).toEqual(["1000d6.csv", "1000d6.json", "1000d6.svg"]);
  await expect(page.locator("#figures")).toContainText("mean 1.50");
});

test("the odds and the strategy each have a download", async ({ page }) => {
  const sheet = "# Keep it?\nlet first = d6; best(first, d6)";
  await open(page, sheet, "&choices=true");
  expect((await downloaded(page, /^CSV/)).text).toBe(oddly(["run", "-", "--format", "csv"], sheet));
  const strategy = oddly(["run", "-", "--choices", "--format", "csv"], sheet);
  expect(await downloaded(page, "Strategy CSV")).toEqual({ name: "keep-it-strategy.csv", text: strategy });
  await write(page, "3d6");
  await expect(page.locator("#download-strategy")).toBeHidden();
  expect((await downloaded(page, "CSV")).text).toBe(oddly(["run", "-", "--format", "csv"], "3d6"));
});

test("a grid downloads as that grid, and in tidy form too", async ({ page }) => {
  const sheet = "# Grid\nset a = 1..2\nset b = 1..2\nd4 + b > a + 1";
  await open(page, sheet);
  expect((await downloaded(page, /^CSV/)).text).toBe('"a \\ b",1,2\n1,0.75,1.0\n2,0.5,0.75\n');
  expect(await downloaded(page, "Tidy CSV")).toEqual({ name: "grid-tidy.csv", text: oddly(["run", "-", "--format", "tidy"], sheet) });
  await write(page, "3d6");
  await expect(page.locator("#download-tidy")).toBeHidden();
});

test("Fractions shows what the file holds, or says why it cannot", async ({ page }) => {
  await open(page, "2d6", "&fractions=true&view=at-least");
  expect((await cells(page))[1]).toEqual(["3", "35", "35/36", "5.56%", "97.22%"]);
  expect((await downloaded(page, "CSV")).text).toMatch(/\n3,[\d.]+,35,36\n/);
  await write(page, "40d6");
  await expect(page.locator("#table")).toContainText(`out of ${6n ** 40n} ways`);
  expect((await cells(page))[5][2]).toMatch(/^\d+\/\d+$/);
  await write(page, "3d6!");
  await expect(page.locator("#remarks")).toContainText("cannot be exact");
});

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { cells, choose, commandCells, oddly, open, write } from "./page";

test("every view has the command line's numbers", async ({ page }) => {
  const rolls = ["4d6kh3", "2d8ro1+1"];
  await open(page, rolls.join("\n"));
  await expect(page.locator("#figures")).toContainText("mean 12.24 · deviation 2.85");
  await expect(page.locator("#status")).toHaveText("Exact");
  for (const [name, view] of [["At least", "at-least"], ["At most", "at-most"], ["Normal", "normal"]]) {
    await choose(page, name);
    await expect.poll(() => cells(page)).toEqual(commandCells([...rolls, "--view", view]));
  }
  await choose(page, "Transposed");
  await expect.poll(() => cells(page)).toEqual(commandCells([...rolls, "--transpose"]).map((row) => row.slice(0, 13)));
  await choose(page, "Summary");
  await expect.poll(() => cells(page)).toEqual(commandCells([...rolls, "--summary"]));
});

test("downloads are the command line's files, for counts beyond a machine word too", async ({ page }) => {
  const program = "output 70d6 output [highest 9 of 40d20] output 45d{1,1,2,5} + 30d4";
  await open(page, program, "&fractions=true");
  for (const format of ["csv", "json", "svg"]) {
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: format.toUpperCase() }).click();
    const text = readFileSync(await (await download).path(), "utf8");
    if (format === "svg") expect(text).toMatch(/<svg[^]*output 3/);
    else expect(text).toBe(oddly(["run", "-", "--counts", "--format", format], program));
  }
});

test("a CSV with a label outside ASCII starts with the mark that Excel needs", async ({ page }) => {
  const program = 'output d2 named "épée" output d3 named "剣"';
  await open(page, program);
  for (const [format, mark] of [["csv", "\ufeff"], ["json", ""]]) {
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: format.toUpperCase() }).click();
    const printed = oddly(["run", "-", "--format", format], program);
    expect(printed).toMatch(/^[^\ufeff]*épée/);
    expect(readFileSync(await (await download).path(), "utf8")).toBe(mark + printed);
  }
});

test("fractions, dialects, sweeps, questions and floating point", async ({ page }) => {
  await open(page, "2d6");
  await page.getByLabel("Fractions").check();
  await expect(page.locator("#table")).toContainText("761/616.67%");
  await page.getByLabel("Fractions").uncheck();
  await write(page, "d20+5 >= ac");
  await page.getByLabel("Sweep").fill("ac=15..16");
  await expect.poll(() => cells(page)).toEqual([["15", "55.00%"], ["16", "50.00%"]]);
  await write(page, "1d4r1");
  await page.getByLabel("Dialect").selectOption("roll20");
  await expect.poll(() => cells(page)).toEqual(commandCells(["d{2,3,4}"]));
  await write(page, "1000000d6");
  await expect(page.locator("#status")).toHaveText("Floating point");
  await expect(page.locator("#table")).toContainText("3500000");
});

test("the chart shows values on hover", async ({ page }) => {
  await open(page, "2d6");
  await page.locator("#chart .u-over").hover();
  await expect(page.locator(".tip")).toHaveText("72d616.67%");
});

test("any sum is shown at once, folded as in the terminal", async ({ page }) => {
  await open(page, "d6");
  for (const roll of ["35000d6", "3d100000000", "30000d30000", "100d1000000000000"]) {
    await write(page, roll);
    await expect.poll(() => cells(page)).toEqual(commandCells([roll]));
  }
});

test("a huge report puts one page in the document", async ({ page }) => {
  await open(page, "loop N over {1..1000} { output N }", "&arrangement=summary");
  await expect(page.locator("#pages")).toContainText("of 5");
  await page.getByLabel("Page").fill("5");
  await page.getByLabel("Page").blur();
  await expect.poll(async () => (await cells(page)).at(-1)?.[0]).toEqual("output 1000");
  await choose(page, "Outcomes");
  await write(page, "loop N over {1..100} { output Nd6 }");
  await expect(page.locator("#panels")).toContainText("of 9");
  expect(await page.locator("#table td").count()).toBeLessThanOrEqual(1200);
});

test("long work shows progress, lets typing go on, and can be stopped", async ({ page }) => {
  const endless = "function: f R:s { T: 0 loop X over R { T: T * 3 / 2 + X } result: T = 0 } output [f 22d12]";
  await open(page, "d6");
  await write(page, endless);
  await expect(page.getByRole("progressbar")).toBeVisible();
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.locator("#status")).toHaveText("Stopped");
  await write(page, `${endless} `);
  await expect(page.getByRole("progressbar")).toBeVisible();
  await write(page, "d2");
  await expect.poll(() => cells(page)).toEqual(commandCells(["d2"]));
});

test("a limit or a crash gives a message and a fresh worker", async ({ page }) => {
  await open(page, "999999999d999999999/2");
  await expect(page.locator("#remarks")).toContainText("memory");
  const fresh = page.waitForEvent("worker");
  await write(page, "d3");
  await expect(page.locator("#status")).toHaveText("Exact");
  await (await fresh).evaluate(() => void (self.onmessage = () => { throw new Error("broken"); }));
  await write(page, "d4");
  await expect(page.getByRole("alert")).toContainText("The engine stopped");
  await write(page, "d1");
  await expect.poll(() => cells(page)).toEqual(commandCells(["d1"]));
});

test("past a limit there is a refusal, and just short of it an answer", async ({ page }) => {
  const deep = 'set "maximum function depth" to 1000000000 function: f { result: [f] } output [f]';
  await open(page, `${"(1+".repeat(199)}d2${")".repeat(199)}`);
  await expect.poll(() => cells(page)).toEqual(commandCells(["d2+199"]));
  for (const [text, words] of [
    ["(".repeat(100000), "nested more than 200 deep"],
    ["output {1..2000000000}", "ten million elements"],
    ["d1000000*d1000000", "more than an hour"],
    ["9^9^9^9", "64 bits"],
    [deep, "calls are under way"],
    ["loop N over {1..1000000} { output Nd6 }", "more than 100000 outputs"],
    ["1000000d1000000/2", "limit is 512 MiB"],
  ]) {
    await write(page, text);
    await expect(page.locator("#remarks")).toContainText(words);
  }
});

test("labels stay text", async ({ page }) => {
  await open(page, 'output d2 named "<img src=x>" output d3 named "</svg><script>"');
  await page.locator("#chart .u-over").hover();
  for (const part of ["#table", "#figures", ".tip"]) await expect(page.locator(part)).toContainText("<img src=x>");
  await expect(page.locator("main img, main script")).toHaveCount(0);
});

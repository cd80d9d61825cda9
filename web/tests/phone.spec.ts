import { expect, test } from "@playwright/test";
import { editor, oddly, open, press, write } from "./page";

test.use({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });

/** The figures in the strip that can be seen, each of which must be whole. */
function glanced(page) {
  return page.locator("#glance b").evaluateAll((figures) => {
    const strip = document.getElementById("glance").getBoundingClientRect();
    const seen = figures.filter((figure) => figure.getBoundingClientRect().top < strip.bottom);
    return seen.map((figure) => (figure.getBoundingClientRect().right <= strip.right ? figure.textContent : "clipped"));
  });
}

test("the first screen shows how to ask for a chance, and the strip follows the line being edited", async ({ page }) => {
  await open(page);
  await expect(page.locator(".cm-line", { hasText: ">= 15" })).toBeInViewport();
  expect((await glanced(page))[0]).toBe("23.15%");
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.insertText("\n8d6 >= 30");
  await expect.poll(async () => (await glanced(page))[0]).toBe("38.02%");
  expect(await glanced(page)).not.toContain("clipped");
  await page.keyboard.press("ArrowUp");
  expect((await glanced(page))[0]).toBe("10.50");
  await write(page, "mean(d6) * 10^17");
  await expect.poll(() => glanced(page)).toEqual(["350000000000000000"]);
});

test("a control asks for at least a total", async ({ page }) => {
  await open(page, "8d6");
  await page.getByLabel("Total to ask about").pressSequentially("30");
  await expect(page.locator("#figures")).toContainText("at least 30 38.02%");
  await page.getByLabel("Chance of").selectOption("at most");
  await page.getByLabel("Total to ask about").fill("29");
  await expect(page.locator("#figures")).toContainText("at most 29 61.98%");
});

test("named values get menus, and no label repeats a control's value", async ({ page }) => {
  await open(page, 'set n = 1.5\nset class = "rogue"\nset weapon = Dagger: d4,\n  "Great axe": max(d12, 1)\nHit: weapon + n + match class {"rogue": 0, "fighter": 10}');
  await page.getByLabel("weapon", { exact: true }).selectOption({ label: "Great axe" });
  await expect(page.locator("#figures")).toHaveText(/^Hitmean 8\.00/);
  await page.getByLabel("class", { exact: true }).selectOption({ label: "fighter" });
  await press(page, "Raise n");
  await expect(page.locator("#figures")).toHaveText(/^Hitmean 18\.10/);
  await page.getByLabel("weapon", { exact: true }).selectOption({ label: "all" });
  await expect(page.locator("#figures .label")).toHaveText(["weapon=Dagger", "weapon=Great axe"]);
});

test("Syntax leaves the editor in view, and inserts whole examples", async ({ page }) => {
  await open(page, "d2");
  await press(page, /^Syntax/);
  await press(page, /^4d6kh3/);
  await expect(page.locator(".cm-line").last()).toHaveText("4d6kh3");
  await expect(page.locator(".cm-line").last()).toBeInViewport();
  await expect.poll(async () => (await glanced(page))[0]).toBe("12.24");
  for (const example of await page.locator("#forms code").allTextContents()) oddly(["run", "-"], example);
  await press(page, /^output #\(3d6\)/);
  await expect(page.locator("#figures")).toContainText("mean 3.00 · deviation 0.00");
});

test("Will it hit? misses on a natural 1", async ({ page }) => {
  await open(page);
  await press(page, "Examples");
  await press(page, /will it hit/);
  await expect(page.locator(".heat tbody tr").filter({ hasText: "99.75%" })).not.toHaveCount(0);
  await expect(page.locator(".heat")).not.toContainText("100.00%");
});

// The dynamic-programming table, filling row by row. The numbers come from the engine.

import { byId, make, reason } from "./dom";
import { Runner, Stopped } from "./runner";

const ROW_EVERY_MS = 650;

/** Marks the ways for so many dice to make a total, and the cells above that they are the sum of. */
function explain(body: HTMLTableSectionElement, sides: number, dice: number, total: number): void {
  for (const cell of body.querySelectorAll("td")) cell.className = "";
  const cell = body.rows[dice - 1]?.cells[total];
  if (!cell?.textContent) return;
  const rowAbove = [...(body.rows[dice - 2]?.cells ?? [])];
  const sources = rowAbove.slice(Math.max(1, total - sides), total).filter((source) => source.textContent);
  cell.className = "target";
  for (const source of sources) source.className = "source";
  const sum = sources.length > 1 ? `${sources.map((source) => source.textContent).join(" + ")} = ` : "";
  byId("lesson-sum").textContent = `Ways for ${dice}d${sides} to make ${total}: ${sum}${cell.textContent}`;
}

export function setUpLesson(): void {
  const runner = new Runner();
  const diceSlider = byId<HTMLInputElement>("lesson-dice");
  const sidesSlider = byId<HTMLInputElement>("lesson-sides");
  let timer = 0;

  function show(rows: string[][], sides: number): void {
    const totals = Array.from({ length: rows.length * sides }, (_, i) => i + 1);
    const body = make("tbody");
    const head = make("tr", {}, ...["dice", ...totals].map((total) => make("th", { scope: "col" }, String(total))));
    byId("lesson-table").replaceChildren(make("table", {}, make("thead", {}, head), body));

    const addRow = (): void => {
      const dice = body.rows.length + 1;
      const ways = rows[dice - 1];
      if (!ways) return;
      const cell = (total: number): HTMLElement =>
        make("td", { onpointerenter: () => explain(body, sides, dice, total) }, ways[total - dice] ?? "");
      body.append(make("tr", {}, make("th", { scope: "row" }, String(dice)), ...totals.map(cell)));
      const middleTotal = dice + Math.floor(ways.length / 2);
      explain(body, sides, dice, middleTotal);
      timer = setTimeout(addRow, matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : ROW_EVERY_MS);
    };
    clearTimeout(timer);
    addRow();
  }

  async function fill(): Promise<void> {
    for (const slider of [diceSlider, sidesSlider]) slider.nextElementSibling?.replaceChildren(slider.value);
    const dice = diceSlider.valueAsNumber;
    const sides = sidesSlider.valueAsNumber;
    try {
      show(await runner.run("lesson", { dice, sides }), sides);
    } catch (error) {
      if (!(error instanceof Stopped)) byId("lesson-sum").textContent = `The engine stopped: ${reason(error)}`;
    }
  }

  diceSlider.oninput = sidesSlider.oninput = byId("replay").onclick = fill;
  byId("open-lesson").onclick = (): void => {
    byId<HTMLDialogElement>("lesson").showModal();
    void fill();
  };
}

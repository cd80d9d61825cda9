// The dynamic-programming table, filling row by row. The numbers come from the engine.

import { byId, make, opens, reason } from "../dom";
import { Runner, Stopped } from "../engine/runner";

const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 4 });
const ROW_EVERY_MS = 650;

/** A cell of the table: the ways for so many dice to make a total. */
interface Spot {
  dice: number;
  total: number;
}

const ARROWS: Record<string, Spot> = {
  ArrowLeft: { dice: 0, total: -1 },
  ArrowRight: { dice: 0, total: 1 },
  ArrowUp: { dice: -1, total: 0 },
  ArrowDown: { dice: 1, total: 0 },
};

function clamped(value: number, lowest: number, highest: number): number {
  return Math.min(Math.max(value, lowest), highest);
}

export class Lesson {
  private readonly runner = new Runner();
  private readonly diceSlider = byId<HTMLInputElement>("lesson-dice");
  private readonly sidesSlider = byId<HTMLInputElement>("lesson-sides");
  /** For each number of dice, the ways to make each total from the lowest up. */
  private rows: string[][] = [];
  private sides = 0;
  private body = make("tbody");
  private spot: Spot = { dice: 1, total: 1 };
  private timer = 0;

  constructor() {
    opens("open-lesson", "lesson");
    const fill = (): Promise<void> => this.fill();
    this.diceSlider.oninput = this.sidesSlider.oninput = byId("replay").onclick = byId("open-lesson").onclick = fill;
    byId("lesson-back").onclick = (): void => this.step(-1);
    byId("lesson-next").onclick = (): void => this.step(1);
    byId("lesson-table").onkeydown = (event): void => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      this.goTo({ dice: this.spot.dice + arrow.dice, total: this.spot.total + arrow.total });
    };
  }

  private async fill(): Promise<void> {
    for (const slider of [this.diceSlider, this.sidesSlider]) slider.nextElementSibling?.replaceChildren(slider.value);
    const sides = this.sidesSlider.valueAsNumber;
    try {
      this.rows = await this.runner.run("lesson", { dice: this.diceSlider.valueAsNumber, sides });
    } catch (error) {
      if (!(error instanceof Stopped)) byId("lesson-sum").textContent = `The engine stopped: ${reason(error)}`;
      return;
    }
    this.sides = sides;
    this.body = make("tbody");
    const head = make("tr", {}, ...["dice", ...this.totals()].map((total) => make("th", { scope: "col" }, String(total))));
    byId("lesson-table").replaceChildren(make("table", {}, make("thead", {}, head), this.body));
    this.play(1);
  }

  private totals(): number[] {
    return Array.from({ length: this.rows.length * this.sides }, (_, index) => index + 1);
  }

  /** Shows the middle of this row, and then of each later one. */
  private play(dice: number): void {
    this.goTo({ dice, total: Math.ceil((dice * (this.sides + 1)) / 2) });
    const wait = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : ROW_EVERY_MS;
    if (dice < this.rows.length) this.timer = setTimeout(() => this.play(dice + 1), wait);
  }

  /** Goes to the next cell or the one before, in the order in which they are worked out. */
  private step(by: 1 | -1): void {
    const { dice, total } = this.spot;
    const leavesRow = total + by < dice || total + by > dice * this.sides;
    const hasFurtherRow = this.rows[dice - 1 + by] !== undefined;
    this.goTo(leavesRow && hasFurtherRow ? { dice: dice + by, total: -by * Infinity } : { dice, total: total + by });
  }

  /** Stops the filling, and brings the nearest cell that has ways into view. */
  private goTo(wanted: Spot): void {
    clearTimeout(this.timer);
    const dice = clamped(wanted.dice, 1, this.rows.length);
    this.explain({ dice, total: clamped(wanted.total, dice, dice * this.sides) })?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  private addRow(): void {
    const dice = this.body.rows.length + 1;
    const cell = (total: number): HTMLElement => {
      const onpointermove = (): void => void this.explain({ dice, total });
      const onclick = (): void => {
        clearTimeout(this.timer);
        this.explain({ dice, total });
      };
      return make("td", { onpointermove, onclick }, this.rows[dice - 1]?.[total - dice] ?? "");
    };
    this.body.append(make("tr", {}, make("th", { scope: "row" }, String(dice)), ...this.totals().map(cell)));
  }

  /** Marks a cell, and the cells above that it is the sum of. */
  private explain({ dice, total }: Spot): HTMLElement | undefined {
    while (this.body.rows.length < dice) this.addRow();
    const cell = this.body.rows[dice - 1]?.cells[total];
    if (!cell?.textContent) return undefined;
    this.spot = { dice, total };
    const rowAbove = [...(this.body.rows[dice - 2]?.cells ?? [])];
    const sources = rowAbove.slice(Math.max(1, total - this.sides), total).filter((source) => source.textContent);
    for (const marked of this.body.querySelectorAll(".source, .target")) marked.className = "";
    cell.className = "target";
    for (const source of sources) source.className = "source";
    const sum = sources.length > 1 ? `${sources.map((source) => source.textContent).join(" + ")} = ` : "";
    byId("lesson-sum").textContent = `Ways for ${dice}d${this.sides} to make ${total}: ${sum}${cell.textContent}`;
    const allWays = this.sides ** dice;
    const chance = PERCENT.format(Number(cell.textContent) / allWays);
    byId("lesson-chance").textContent = `The row adds up to ${allWays} ways, all equally likely. So the chance is ${cell.textContent} / ${allWays} = ${chance}.`;
    return cell;
  }
}

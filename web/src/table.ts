// The tables, and the line of means and deviations that is also the chart's legend.

import { colour, swatch } from "./chart";
import { byId, make, short } from "./dom";
import type { Plot } from "./plot";
import type { Figures, Page, TablePart } from "./protocol";

const LEGEND_LINES = 12;

function numbers(figures: Figures | undefined): (Node | string)[] {
  if (figures?.yes) return [make("b", {}, figures.yes)];
  if (!figures?.mean) return [];
  return ["mean ", make("b", {}, figures.mean), " · deviation ", make("b", {}, figures.deviation ?? "")];
}

export function showFigures(figures: Figures[], { series }: Plot): void {
  const letters = Math.floor(Math.min(80, innerWidth / 10));
  const item = (label: string, ...swatches: HTMLElement[]): HTMLElement => {
    const name = make("span", { className: "label", title: label }, ...swatches, short(label, letters));
    return make("li", {}, name, make("span", {}, ...numbers(figures.find((output) => output.label === label))));
  };
  const [first] = figures;
  if (first && figures.length === 1 && series.length <= 1) return byId("figures").replaceChildren(item(first.label));
  const items = series.slice(0, LEGEND_LINES).map(({ label }, index) => item(label, swatch(colour(index, series.length))));
  if (series.length > LEGEND_LINES) items.push(make("li", {}, `and ${series.length - LEGEND_LINES} more`));
  byId("figures").replaceChildren(...items);
}

function pager(id: string, current: number, count: number): void {
  const label = byId(`${id}s`);
  label.hidden = count < 2;
  label.lastElementChild?.replaceChildren(`of ${count}`);
  Object.assign(byId<HTMLInputElement>(id), { value: String(current + 1), max: String(count) });
}

/** Each chance has a bar behind it. A line's own bar stands behind its first cell, unless its cells have theirs. */
function tableOf({ head, lines }: TablePart): HTMLElement {
  const letters = innerWidth < 600 ? 20 : 36;
  const heading = (text: string, scope: string): HTMLElement => make("th", { scope, title: text }, short(text, letters));
  const peak = Math.max(Number.MIN_VALUE, ...lines.flatMap(({ cells, bar }) => [bar ?? 0, ...cells.map((cell) => cell.share ?? 0)]));
  const cell = (text: string, share: number): HTMLElement => {
    const element = make("td", {}, text);
    element.style.setProperty("--share", String(share / peak));
    return element;
  };
  const row = ({ label, cells, bar = 0 }: TablePart["lines"][number]): HTMLElement => {
    const barColumn = cells.some(({ share }) => share !== undefined) ? undefined : 0;
    return make("tr", {}, heading(label, "row"), ...cells.map(({ text, share }, column) => cell(text, column === barColumn ? bar : (share ?? 0))));
  };
  const headings = make("tr", {}, ...head.map((text) => heading(text, "col")));
  return make("table", {}, make("thead", {}, headings), make("tbody", {}, ...lines.map(row)));
}

function caption(title: string | null, subtitle: string | null): HTMLElement {
  return make("p", {}, make("b", {}, title ?? ""), " ", make("small", {}, subtitle ?? ""));
}

export function showTable(shown: Page): void {
  const parts = [shown, ...shown.further];
  const elements = shown.sheet_title === null ? [] : [caption(shown.sheet_title, null)];
  for (const part of parts) {
    // The legend and the status say all that the title and the subtitle of one roll's table do.
    const isOfOneRoll = parts.length === 1 && (part.subtitle?.endsWith(shown.remarks) ?? true);
    if (!isOfOneRoll) elements.push(caption(part.title, part.subtitle));
    if (part.lines.length > 0) elements.push(tableOf(part));
    const notes = part.footnotes.filter((note) => note !== shown.remarks);
    elements.push(...notes.map((note) => make("p", {}, make("small", {}, note))));
  }
  byId("table").replaceChildren(...elements);
  pager("page", shown.page, shown.pages);
  pager("panel", shown.panel, shown.panels);
}

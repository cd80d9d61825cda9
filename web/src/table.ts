// The table, and the line of means and deviations that is also the chart's legend.

import { colour, swatch } from "./chart";
import { byId, make, short } from "./dom";
import type { Plot } from "./plot";
import type { Cell, Page } from "./protocol";

const LEGEND_LINES = 12;

export function showFigures({ figures }: Page, { series }: Plot): void {
  const item = (label: string, ink: string | undefined): HTMLElement => {
    const { mean, deviation, yes } = figures.find((output) => output.label === label) ?? {};
    const numbers = yes ? [make("b", {}, yes)] : mean ? ["mean ", make("b", {}, mean), " · deviation ", make("b", {}, deviation ?? "")] : [];
    return make("li", {}, make("span", { className: "label", title: label }, ...(ink ? [swatch(ink)] : []), short(label, Math.min(80, innerWidth / 10) | 0)), make("span", {}, ...numbers));
  };
  const [first] = figures;
  const items = series.slice(0, LEGEND_LINES).map(({ label }, index) => item(label, colour(index, series.length)));
  const more = series.length > LEGEND_LINES ? [make("li", {}, `and ${series.length - LEGEND_LINES} more`)] : [];
  byId("figures").replaceChildren(...(first && figures.length === 1 && series.length === 1 ? [item(first.label, undefined)] : [...items, ...more]));
}

function pager(id: string, current: number, count: number): void {
  const [label, input] = [byId(`${id}s`), byId<HTMLInputElement>(id)];
  label.hidden = count < 2;
  [input.value, input.max] = [String(current + 1), String(count)];
  label.lastElementChild?.replaceChildren(`of ${count}`);
}

export function showTable({ corner, headings, rows, page, pages, panel, panels }: Page): void {
  const letters = innerWidth < 600 ? 20 : 36;
  const peak = Math.max(Number.MIN_VALUE, ...rows.flatMap((row) => row.cells.map((cell) => cell.share ?? 0)));
  const cell = ({ text, share, fraction }: Cell): HTMLElement => {
    const element = make("td", {}, ...(fraction ? [make("small", {}, fraction), " "] : []), text);
    element.style.setProperty("--share", String((share ?? 0) / peak));
    return element;
  };
  const head = make("tr", {}, ...[corner, ...headings].map((heading) => make("th", { scope: "col", title: heading }, short(heading, letters))));
  const body = rows.map((row) => make("tr", {}, make("th", { scope: "row", title: row.heading }, short(row.heading, letters)), ...row.cells.map(cell)));
  byId("table").replaceChildren(make("table", {}, make("thead", {}, head), make("tbody", {}, ...body)));
  pager("page", page, pages);
  pager("panel", panel, panels);
}

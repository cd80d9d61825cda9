// The table, and the line of means and deviations that is also the chart's legend.

import { colour, swatch } from "./chart";
import { byId, make, short } from "./dom";
import type { Plot } from "./plot";
import type { Cell, Figures, Page } from "./protocol";

const LEGEND_LINES = 12;

export function showFigures(figures: Figures[], { series }: Plot): void {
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

export function showTable({ head, lines, footnotes, remarks, page, pages, panel, panels }: Page): void {
  const letters = innerWidth < 600 ? 20 : 36;
  const peak = Math.max(Number.MIN_VALUE, ...lines.flatMap(({ cells, bar }) => [bar ?? 0, ...cells.map((cell) => cell.share ?? 0)]));
  const cell = ({ text, share }: Cell, bar: number | undefined): HTMLElement => {
    const element = make("td", {}, text);
    element.style.setProperty("--share", String((share ?? bar ?? 0) / peak));
    return element;
  };
  const heading = (text: string, scope: string): HTMLElement => make("th", { scope, title: text }, short(text, letters));
  const row = ({ label, cells, bar }: Page["lines"][number]): HTMLElement =>
    make("tr", {}, heading(label, "row"), ...cells.map((each, index) => cell(each, index === 0 ? bar : undefined)));
  const headings = make("thead", {}, make("tr", {}, ...head.map((text) => heading(text, "col"))));
  const table = lines.length > 0 ? [make("table", {}, headings, make("tbody", {}, ...lines.map(row)))] : [];
  const notes = footnotes.filter((note) => note !== remarks).map((note) => make("p", {}, make("small", {}, note.replace(/; --.*/, ""))));
  byId("table").replaceChildren(...table, ...notes);
  pager("page", page, pages);
  pager("panel", panel, panels);
}

// A heat map, as a table with a shade in each cell.

import { make } from "../dom";
import type { HeatCell, HeatMap } from "../engine/protocol";
import { colour, LETTER } from "./ink";
import { short } from "./labels";

/** The darkest cell has this much of the chart's first colour, in percent. The page's text can be read on it in either theme. */
const DARKEST = 62;
const LIGHTEST = 6;
const LABEL_LETTERS = 16;
/** What a cell takes beside its letters, in pixels. */
const CELL_PADDING = 8;

function tint(shade: number): string {
  return `color-mix(in srgb, ${colour(0, 1)} ${LIGHTEST + shade * (DARKEST - LIGHTEST)}%, transparent)`;
}

function shaded(cell: HeatCell | null): HTMLElement {
  if (!cell) return make("td");
  const element = make("td", { title: cell.text }, cell.text);
  const [low, high] = cell.ends?.map(tint) ?? [];
  element.style.background = cell.ends ? `linear-gradient(to right, ${low} 15%, ${tint(cell.shade)} 15% 85%, ${high} 85%)` : tint(cell.shade);
  return element;
}

function heading(text: string, scope: "row" | "col", colSpan = 1): HTMLElement {
  return make("th", { scope, colSpan, title: text }, short(text, LABEL_LETTERS));
}

/** The width of a column that holds any of these. */
function widthFor(texts: string[]): number {
  return CELL_PADDING + LETTER * Math.min(LABEL_LETTERS, Math.max(...texts.map((text) => text.length)));
}

/** As in "from 5.00% (faint) to 95.00% (strong)". */
function range(cells: HeatCell[]): string {
  const byShade = [...cells].sort((a, b) => a.shade - b.shade);
  return `from ${byShade[0]?.text} (faint) to ${byShade.at(-1)?.text} (strong)`;
}

/** A heading for every `step` columns. */
function columnHeadings(labels: string[], step: number): HTMLElement[] {
  const spanning = (label: string, index: number): HTMLElement => heading(label, "col", Math.min(step, labels.length - index));
  return labels.flatMap((label, index) => (index % step === 0 ? spanning(label, index) : []));
}

/** It fits this width. Where its figures would not, it is shades alone, and labels only some columns. */
export function heatMap({ title, down, across, cells }: HeatMap, measure: string, width: number): HTMLElement {
  const filled = cells.flat().flatMap((cell) => cell ?? []);
  const labelsWidth = widthFor([down.name, ...down.labels]);
  const columnWidth = Math.max(1, (width - labelsWidth) / across.labels.length);
  const isCrowded = columnWidth < widthFor(filled.map(({ text }) => text));
  const step = Math.ceil(widthFor(across.labels) / columnWidth);

  const contents = `${measure} by ${down.name} (down) and ${across.name} (across)`;
  const caption = (title ? `${title}: ${contents}` : contents) + (isCrowded ? `, ${range(filled)}` : "");
  const corner = heading(down.name, "col");
  corner.style.width = `${labelsWidth}px`;
  const head = make("tr", { className: step > 1 ? "sparse" : "" }, corner, ...columnHeadings(across.labels, step));
  const row = (label: string, index: number): HTMLElement => make("tr", {}, heading(label, "row"), ...(cells[index] ?? []).map(shaded));
  const parts = [make("caption", {}, caption), make("thead", {}, head), make("tbody", {}, ...down.labels.map(row))];
  return make("table", { className: isCrowded ? "heat crowded" : "heat" }, ...parts);
}

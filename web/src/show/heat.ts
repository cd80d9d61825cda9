// A heat map, as a table with a shade in each cell.

import { make, short } from "../dom";
import type { HeatCell, HeatMap } from "../engine/protocol";

/** The darkest cell has this much of the chart's first colour, in percent. The page's text can be read on it in either theme. */
const DARKEST = 62;
const LIGHTEST = 6;
const LABEL_LETTERS = 16;

function shaded(cell: HeatCell | null, ink: string): HTMLElement {
  if (!cell) return make("td");
  const element = make("td", {}, cell.text);
  element.style.background = `color-mix(in srgb, ${ink} ${LIGHTEST + cell.shade * (DARKEST - LIGHTEST)}%, transparent)`;
  return element;
}

function heading(text: string, scope: "row" | "col"): HTMLElement {
  return make("th", { scope, title: text }, short(text, LABEL_LETTERS));
}

export function heatMap({ title, down, across, cells }: HeatMap, measure: string, ink: string): HTMLElement {
  const contents = `${measure} by ${down.name} (down) and ${across.name} (across)`;
  const caption = title ? `${title}: ${contents}` : contents;
  const head = make("tr", {}, heading(down.name, "col"), ...across.labels.map((label) => heading(label, "col")));
  const row = (label: string, index: number): HTMLElement =>
    make("tr", {}, heading(label, "row"), ...(cells[index] ?? []).map((cell) => shaded(cell, ink)));
  const table = make("table", {}, make("caption", {}, caption), make("thead", {}, head), make("tbody", {}, ...down.labels.map(row)));
  // A wide map scrolls, so the keyboard must be able to reach it.
  return make("div", { className: "heat", tabIndex: 0, role: "group", ariaLabel: caption }, table);
}

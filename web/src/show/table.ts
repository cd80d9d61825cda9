// The library's tables, a page at a time.

import { byId, make } from "../dom";
import type { Cell, Page, TablePart } from "../engine/protocol";
import { allShort } from "./labels";

/** Beyond any table, and within the engine's numbers. */
const LAST_PAGE = 1e9;

/** The page and the panel in the boxes under the table, counted from 0. */
export function chosenPage(): { page: number; panel: number } {
  const indexIn = (id: string): number => Math.min(Math.max(0, (byId<HTMLInputElement>(id).valueAsNumber || 1) - 1), LAST_PAGE);
  return { page: indexIn("page"), panel: indexIn("panel") };
}

function pager(id: string, current: number, count: number): void {
  const label = byId(`${id}s`);
  label.hidden = count < 2;
  label.lastElementChild?.replaceChildren(`of ${count}`);
  Object.assign(byId<HTMLInputElement>(id), { value: String(current + 1), max: String(count) });
}

function headings(texts: string[], scope: "row" | "col"): HTMLElement[] {
  return allShort(texts, innerWidth < 600 ? 20 : 36).map((text, index) => make("th", { scope, title: texts[index] ?? "" }, text));
}

/** A chance has a bar behind it. */
function tableOf({ head, lines }: TablePart): HTMLElement {
  const peak = Math.max(Number.MIN_VALUE, ...lines.flatMap(({ cells }) => cells.map(({ share = 0 }) => share)));
  const cell = ({ text, share = 0 }: Cell): HTMLElement => {
    const element = make("td", {}, text);
    element.style.setProperty("--share", String(share / peak));
    return element;
  };
  const labels = headings(lines.map(({ label }) => label), "row");
  const rows = lines.map(({ cells }, index) => make("tr", {}, labels[index] ?? "", ...cells.map(cell)));
  return make("table", {}, make("thead", {}, make("tr", {}, ...headings(head, "col"))), make("tbody", {}, ...rows));
}

function caption(title: string | null, subtitle: string | null): HTMLElement {
  return make("p", {}, make("b", {}, title ?? ""), " ", make("small", {}, subtitle ?? ""));
}

function elementsOf(parts: TablePart[], precision: string): HTMLElement[] {
  return parts.flatMap((part) => {
    // The headline and the status say all that the title and the subtitle of one roll's table do.
    const isOfOneRoll = parts.length === 1 && part.lines.length > 0 && !part.is_strategy && part.subtitle?.endsWith(precision);
    const hasCaption = !isOfOneRoll && (part.title ?? part.subtitle) !== null;
    const notes = part.footnotes.filter((note) => note !== precision);
    return [
      ...(hasCaption ? [caption(part.title, part.subtitle)] : []),
      ...(part.lines.length > 0 ? [tableOf(part)] : []),
      ...notes.map((note) => make("p", {}, make("small", {}, note))),
    ];
  });
}

function fill(id: string, elements: HTMLElement[]): void {
  byId(id).replaceChildren(...elements);
  byId(id).hidden = elements.length === 0;
}

export function showTables(shown: Page): void {
  const parts = [shown, ...shown.further];
  fill("strategy", elementsOf(parts.filter((part) => part.is_strategy), shown.remarks));
  fill("table", elementsOf(parts.filter((part) => !part.is_strategy), shown.remarks));
  byId("download-strategy").hidden = !parts.some((part) => part.is_strategy && part.lines.length > 0);
  byId("download-tidy").hidden = !shown.has_grid;
  byId("all-control").hidden = !shown.is_folded && !byId<HTMLInputElement>("all").checked;
  pager("page", shown.page, shown.pages);
  pager("panel", shown.panel, shown.panels);
}

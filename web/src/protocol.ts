// What passes between the page and the engine's worker.

import type { Plot } from "./plot";
import type { State } from "./state";

export interface Remark {
  message: string;
  hint: string | null;
  from?: number | null;
  to?: number | null;
  rewrites?: string[];
  calls?: { call: string }[];
}

export interface Solved {
  language: "rolls" | "anydice";
  notes: Remark[];
  error: Remark | null;
  limit: boolean;
}

export interface Cell {
  text: string;
  share?: number;
}

/** The part of one of the library's tables that is on a page. */
export interface TablePart {
  title: string | null;
  subtitle: string | null;
  head: string[];
  lines: { label: string; cells: Cell[]; bar?: number }[];
  footnotes: string[];
}

/** One page of the library's table model: its first table, and any others. */
export interface Page extends TablePart {
  sheet_title: string | null;
  further: TablePart[];
  /** How exact the outputs are. */
  remarks: string;
  page: number;
  pages: number;
  panel: number;
  panels: number;
}

export interface Figures {
  label: string;
  mean: string | null;
  deviation: string | null;
  yes: string | null;
}

export interface Answer extends Solved {
  result?: { plot: Plot; page: Page; figures: Figures[] };
}

/** Each job that the worker does: what it is given, and what it gives back. */
export interface Jobs {
  answer(job: { state: State }): Answer;
  page(job: { state: State; page: number; panel: number }): Page;
  render(job: { state: State; format: string }): string;
  lesson(job: { dice: number; sides: number }): string[][];
}

export type ToWorker = { module: WebAssembly.Module } | { name: keyof Jobs; job: unknown };
export type FromWorker = { progress: number } | { result: unknown } | { failure: string };

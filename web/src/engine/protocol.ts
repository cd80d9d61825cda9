// What passes between the page and the engine's worker.

import type { Progress } from "oddly/workbench";

import type { State } from "../state";

export type Language = "rolls" | "anydice";

export interface Remark {
  message: string;
  hint: string | null;
  from?: number | null;
  to?: number | null;
  rewrites?: string[];
  calls?: { call: string }[];
}

export interface Solved {
  language: Language;
  notes: Remark[];
  /** Every mistake, in the order of the text. */
  errors: Remark[];
  limit: boolean;
  has_outputs: boolean;
  is_exact: boolean;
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
  lines: { label: string; cells: Cell[] }[];
  footnotes: string[];
  is_strategy: boolean;
}

/** One page of the library's table model: its first table, and any others. */
export interface Page extends TablePart {
  further: TablePart[];
  /** How exact the outputs are, and their caveats. */
  remarks: string;
  /** Whether its CSV is a grid. */
  has_grid: boolean;
  /** Whether Every row would show more. */
  is_folded: boolean;
  page: number;
  pages: number;
  panel: number;
  panels: number;
}

/** An output in a few figures. The chance of yes has no name. */
export interface Brief {
  label: string;
  short_label: string;
  /** A statement is a `find` or a `check`. */
  kind: "roll" | "figure" | "statement";
  figures: { name: string; text: string }[];
  /** The index of the figure to show where there is room for only one. */
  chief: number;
  /** The line of the sheet in which its roll ends, counted from 1. A program's outputs have none. */
  line: number | null;
}

export interface Briefs {
  briefs: Brief[];
  /** Whether every output has one. */
  is_whole: boolean;
  /** Whether the chance of a total can be asked for. */
  has_totals: boolean;
}

/** The 95% interval of a simulated value. */
export type Interval = [low: number, high: number];

/** One line, or the bars of one colour. */
export interface Series {
  name: string;
  /** A place is a whole number of up to 64 bits, so it comes as text. The last is the value as the table has it. */
  points: [place: string, value: number, interval: Interval | null, text: string][];
  /** The points, by their index, that are not joined to the one before. */
  breaks: number[];
}

export interface HeatCell {
  text: string;
  /** From 0 for the lowest value in the map to 1 for the highest. */
  shade: number;
  /** If it is simulated, the shades of the two ends of its interval. */
  ends: Interval | null;
}

export interface HeatMap {
  title: string;
  down: { name: string; labels: string[] };
  across: { name: string; labels: string[] };
  cells: (HeatCell | null)[][];
}

/** The library's chart model, which its SVG is drawn from too. */
export interface ChartModel {
  /** Columns stand on a number line, each so many places wide. Bars are level. */
  shape: "lines" | "bars" | "heat" | { columns: number };
  series: Series[];
  maps: HeatMap[];
  /** Names that stand in place of a number line. */
  places: string[];
  /** How many of the last digits of a place are decimals. It is 0 if every total is whole. */
  decimals: number;
  /** If some total is not whole, how the table writes the total at each place that has a point. */
  labels: [place: string, text: string][];
  across: string;
  measure: string;
  percent: boolean;
  remarks: string[];
  /** A second chart, for outputs that cannot share this one's axes. Each of the two may have a caption. */
  below: ChartModel | null;
  caption: string;
}

export interface Odds {
  chart: ChartModel;
  page: Page;
  briefs: Briefs;
}

export interface Answer extends Solved {
  odds?: Odds;
}

/** Each job that the worker does: what it is given, and what it gives back. */
export interface Jobs {
  /** A simulation is ended after `patienceMs`, with the plays that it has. */
  answer(job: { state: State; page: number; panel: number; patienceMs?: number }): Answer;
  /** Nothing if the state has no odds. */
  render(job: { state: State; format: string }): string | undefined;
  roll(job: { state: State; seed: number }): { lines: string[]; error: Remark | null };
  lesson(job: { dice: number; sides: number }): string[][];
}

export type Request = { [Name in keyof Jobs]: { name: Name; job: Parameters<Jobs[Name]>[0] } }[keyof Jobs];
export type ToWorker = { module: WebAssembly.Module } | Request;
export type FromWorker = { progress: Progress } | { result: unknown } | { failure: string };

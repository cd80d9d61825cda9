// Picks out of a report's JSON what the chart draws. It computes no odds.

import type { State } from "./state";

export interface Output {
  label: string;
  exact: boolean;
  mean: number | null;
  outcomes: (number | string)[];
  probabilities: number[];
  at_least?: number[];
  at_most?: number[];
  set?: Record<string, number>;
  expression?: string;
  explode_depth?: number;
  yes_or_no?: boolean;
}

export interface Plot {
  x: number[];
  /** For an axis of names, what each place is called. */
  names?: string[];
  axis: string;
  series: { label: string; values: (number | null)[] }[];
  bars: boolean;
  percent: boolean;
}

/** More lines than this cannot be told apart, and more places cannot be seen. */
const MOST_SERIES = 100;
const MOST_PLACES = 2000;
/** Tails lower than this share of the peak are off the chart. */
const VISIBLE = 2e-4;

type Point = [line: string, place: number | string, value: number];

function gather(points: Point[], axis: string, percent: boolean): Plot {
  const named = points.some(([, place]) => typeof place === "string");
  const key = (place: number | string): number | string => (named ? String(place) : place);
  let places = [...new Set(points.map(([, place]) => key(place)))];
  if (!named) places.sort((a, b) => Number(a) - Number(b));
  const thinning = Math.ceil(places.length / MOST_PLACES);
  const index = new Map(places.map((place, i) => [place, Math.floor(i / thinning)]));
  places = places.filter((_, i) => i % thinning === 0);
  const lines = new Map<string, (number | null)[]>();
  for (const [line, place, value] of points) {
    if (!lines.has(line) && lines.size < MOST_SERIES) lines.set(line, Array<null>(places.length).fill(null));
    const [values, at] = [lines.get(line), index.get(key(place)) ?? 0];
    // Where places share a point, the highest stands for them, so that no spike is lost.
    if (values) values[at] = Math.max(values[at] ?? value, value);
  }
  return {
    x: places.map((place, i) => (named ? i : Number(place))),
    ...(named && { names: places.map(String) }),
    axis,
    series: [...lines].map(([label, values]) => ({ label, values })),
    bars: lines.size === 1 && places.length <= (named || axis === "result" ? 120 : 0),
    percent,
  };
}

function rows(output: Output): [number | string, number][] {
  const peak = output.probabilities.reduce((a, b) => Math.max(a, b), 0);
  const shows = (chance: number): boolean => output.outcomes.length <= 40 || chance >= VISIBLE * peak;
  const [first, last] = [output.probabilities.findIndex(shows), output.probabilities.findLastIndex(shows)];
  const values = output.at_least ?? output.at_most ?? output.probabilities;
  return output.outcomes.slice(first, last + 1).map((outcome, i) => [outcome, values[first + i] ?? 0]);
}

export function plot(all: Output[], state: State): Plot {
  const seen = new Map<string, number>();
  const outputs = all.map((output) => {
    const times = (seen.get(output.label) ?? 0) + 1;
    seen.set(output.label, times);
    return times > 1 ? { ...output, label: `${output.label} (${times})` } : output;
  });
  const swept = Object.keys(outputs[0]?.set ?? {}).at(-1);
  const along = swept !== undefined && outputs.every((output) => output.set?.[swept] !== undefined) ? swept : undefined;
  const place = (output: Output): number | string => (along && output.set ? (output.set[along] ?? 0) : output.label);
  const questions = outputs.every((output) => output.yes_or_no);
  const named = outputs.every((output) => output.mean === null);
  if ((state.arrangement === "summary" && !named) || questions) {
    const line = (output: Output): string =>
      along ? output.label.replace(/(, | \()[^,(]*\)$/, (_, before) => (before === ", " ? ")" : "")) : questions ? "yes" : "mean";
    const means = outputs.flatMap((output): Point[] => (output.mean === null ? [] : [[line(output), place(output), output.mean]]));
    return gather(means, along ?? "output", questions);
  }
  if (state.arrangement !== "side-by-side") {
    const points = outputs.flatMap((output) => rows(output).map(([key, value]): Point => [String(key), place(output), value]));
    return gather(points, along ?? "output", true);
  }
  const drawn = outputs.slice(0, MOST_SERIES);
  return gather(drawn.flatMap((output) => rows(output).map(([key, value]): Point => [output.label, key, value])), "result", true);
}

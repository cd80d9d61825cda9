// Lays the library's chart model out in the columns that the plotting library takes. It computes no odds.

/** One line, or the bars of one colour. */
interface Series {
  name: string;
  points: [place: number, value: number][];
  /** The points, by their index, that are not joined to the one before. */
  breaks: number[];
}

interface HeatSide {
  name: string;
  labels: string[];
}

export interface HeatCell {
  text: string;
  /** From 0 for the lowest value in the map to 1 for the highest. */
  shade: number;
}

export interface HeatMap {
  title: string;
  down: HeatSide;
  across: HeatSide;
  cells: (HeatCell | null)[][];
}

/** The library's chart model. */
export interface ChartModel {
  shape: "lines" | "bars" | "heat" | { columns: number };
  series: Series[];
  maps: HeatMap[];
  /** Names that stand in place of a number line. */
  places: string[];
  across: string;
  measure: string;
  percent: boolean;
}

/** A series at one place. Its line stops at a `null`, and runs on past an `undefined`. */
type Value = number | null | undefined;

export interface Plot {
  x: number[];
  /** For an axis of names, what each place is called. */
  names?: string[];
  axis: string;
  measure: string;
  series: { label: string; values: Value[]; isBroken: boolean }[];
  maps: HeatMap[];
  bars: boolean;
  percent: boolean;
}

/** More columns than this are drawn as a line, unless it would have to be broken. */
const MOST_COLUMNS = 120;

/** The places after which a series' line stops. */
function lineEnds({ points, breaks }: Series): number[] {
  return breaks.map((index) => points[index - 1]?.[0] ?? 0);
}

function valuesAt(x: number[], series: Series): Value[] {
  const own = new Map(series.points);
  const ends = new Set(lineEnds(series));
  let isInGap = false;
  return x.map((place) => {
    if (own.has(place)) isInGap = ends.has(place);
    return own.get(place) ?? (isInGap ? null : undefined);
  });
}

function isBars({ shape, series }: ChartModel): boolean {
  if (typeof shape === "string") return shape === "bars";
  return series.every(({ points, breaks }) => points.length <= MOST_COLUMNS || breaks.length > 0);
}

export function plot(model: ChartModel): Plot {
  const { series, maps, places, across, measure, percent } = model;
  const bars = isBars(model);
  const drawn = series.flatMap(({ points }) => points.map(([place]) => place));
  // A line can only stop at a place, so each gap is given one.
  const stops = bars ? [] : series.flatMap(lineEnds).map((end) => end + 1);
  const x = [...new Set([...drawn, ...stops])].sort((a, b) => a - b);
  const columns = series.map((one) => ({ label: one.name || measure, values: valuesAt(x, one), isBroken: one.breaks.length > 0 }));
  return { x, ...(places.length > 0 && { names: places }), axis: across, measure, series: columns, maps, bars, percent };
}

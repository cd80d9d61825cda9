// Lays the library's chart model out in the columns that the plotting library takes. It computes no odds.

/** The library's chart model. */
export interface ChartModel {
  shape: "lines" | "bars" | { columns: number };
  series: { name: string; points: [place: number, value: number][] }[];
  /** Names that stand in place of a number line. */
  places: string[];
  across: string;
  measure: string;
  percent: boolean;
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

/** More bars than this are drawn as a line. */
const MOST_BARS = 120;

export function plot({ shape, series, places, across, measure, percent }: ChartModel): Plot {
  const x = [...new Set(series.flatMap(({ points }) => points.map(([place]) => place)))].sort((a, b) => a - b);
  const columns = series.map(({ name, points }) => {
    const values = new Map(points);
    return { label: name || measure, values: x.map((place) => values.get(place) ?? null) };
  });
  const bars = shape !== "lines" && series.length === 1 && x.length <= MOST_BARS;
  return { x, ...(places.length > 0 && { names: places }), axis: across, series: columns, bars, percent };
}

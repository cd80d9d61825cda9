// Draws a plot as bars or lines, with a tip under the pointer; or as heat maps.

import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

import { byId, make, short } from "./dom";
import { heatMap } from "./heat";
import type { Plot } from "./plot";

const PALETTE = ["#6d5df0", "#e8762c", "#16a394", "#d6409f", "#3b93e8", "#b59a12", "#dc4a4a", "#7d8a99"];
/** The tip lists this many lines, the highest first. */
const TIP_LINES = 8;
/** With more lines than this, they are thin and have no dots. */
const CROWD = 12;
/** Lines of up to this many places have a dot on each. */
const DOTTED = 45;
/** Up to this many lines of chances are tinted underneath. */
const FILLED = 3;
/** The share of its place that a bar, or a group of bars, fills. */
const BAR_SHARE = 0.82;
const WIDEST_BAR = 90;
/** The space above the highest value. */
const HEADROOM = 1.06;
/** The width of a letter on an axis, in pixels. */
const LETTER = 8;
/** 1, 2, 5, 10, 20 and so on. */
const ROUND_STEPS = Array.from({ length: 19 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();
const darkTheme = matchMedia("(prefers-color-scheme: dark)");

/** Many lines are usually steps of one thing, so they run through the hues in order. */
export function colour(index: number, count: number): string {
  return (count <= PALETTE.length ? PALETTE[index] : undefined) ?? `hsl(${250 - (230 * index) / count} 68% 55%)`;
}

function figure(value: number, percent: boolean, digits: number): string {
  return percent ? `${Number((100 * value).toPrecision(digits))}%` : String(Number(value.toPrecision(Math.max(digits, 6))));
}

export function swatch(background: string): HTMLElement {
  const element = make("i", { className: "swatch" });
  element.style.background = background;
  return element;
}

/** Several series stand side by side at each place. */
function barsOf({ x, series }: Plot, index: number): uPlot.Series {
  const width = BAR_SHARE / series.length;
  const lefts = x.map((place) => place - BAR_SHARE / 2 + index * width);
  const inGroup: uPlot.Series.BarsPathBuilderDisplay = { x0: { unit: 1, values: () => lefts }, size: { unit: 1, values: () => [width] } };
  const shape: uPlot.Series.BarsPathBuilderOpts = series.length > 1 ? { disp: inGroup } : { size: [BAR_SHARE, WIDEST_BAR, 1] };
  return { fill: colour(index, series.length), width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ ...shape, radius: 0.08 }) };
}

/** A broken line always has dots, since a point that is joined to no other would not be seen. */
function lineOf({ x, series, percent, axis }: Plot, index: number): uPlot.Series {
  const ink = colour(index, series.length);
  const isCrowded = series.length > CROWD;
  const isDotted = x.length <= DOTTED && !isCrowded;
  const isFilled = series.length <= FILLED && percent && axis === "total";
  const points = { show: isDotted || series[index]?.isBroken, size: isDotted ? 6 : 3, fill: ink };
  return { stroke: ink, width: isCrowded ? 1 : 2, points, fill: isFilled ? `${ink}14` : undefined };
}

/** The values always reach zero, so that lengths can be compared. Bars get room for their width. */
function scales({ x, bars, percent }: Plot): uPlot.Scales {
  const first = x[0] ?? 0;
  const last = x.at(-1) ?? 0;
  const step = (x[1] ?? first + 1) - first;
  const margin = bars || x.length === 1 ? 0.6 * step : 0;
  const top = (high: number): number => (percent ? Math.min(1, HEADROOM * high) : Math.max(0, HEADROOM * high)) || 1;
  return {
    x: { time: false, range: () => [first - margin, last + margin] },
    y: { range: (_, low, high) => [Math.min(0, low), top(high)] },
  };
}

export class Chart {
  private readonly box = byId("chart");
  private readonly tip = make("div", { className: "tip", hidden: true });
  private drawn: uPlot | undefined;
  private plot: Plot | undefined;

  constructor() {
    new ResizeObserver(() => requestAnimationFrame(() => this.drawn?.setSize(this.size()))).observe(this.box);
    darkTheme.addEventListener("change", () => this.plot && this.draw(this.plot));
  }

  private size(): { width: number; height: number } {
    return { width: this.box.clientWidth, height: this.box.clientWidth < 500 ? 230 : 320 };
  }

  draw(plot: Plot): void {
    this.plot = plot;
    this.drawn?.destroy();
    this.drawn = undefined;
    this.box.replaceChildren(...plot.maps.map((map) => heatMap(map, plot.measure, colour(0, 1))));
    // A canvas is one picture to a screen reader, but a heat map is a table that can be read.
    this.box.role = plot.maps.length > 0 ? "group" : "img";
    if (plot.maps.length > 0) return;
    const { x, series, bars } = plot;
    const options: uPlot.Options = {
      ...this.size(),
      padding: [12, 18, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: series.length <= CROWD && !bars } },
      scales: scales(plot),
      axes: this.axes(plot),
      series: [{}, ...series.map((_, index) => (bars ? barsOf(plot, index) : lineOf(plot, index)))],
      hooks: { setCursor: [(chart): void => this.showTip(chart, plot)] },
    };
    this.drawn = new uPlot(options, [x, ...series.map(({ values }) => values)], this.box);
    this.tip.hidden = true;
    this.drawn.over.append(this.tip);
  }

  private axes({ x, names, axis, measure, percent }: Plot): uPlot.Axis[] {
    const style = getComputedStyle(this.box);
    const font = `12px ${style.fontFamily}`;
    const both = { stroke: style.getPropertyValue("--soft"), font, labelFont: font, labelSize: 18, ticks: { show: false } };
    const lettersInName = Math.max(8, Math.floor(this.box.clientWidth / LETTER / x.length));
    const isSweep = axis !== "total" && axis !== "";
    const across: uPlot.Axis = {
      ...both,
      ...(isSweep && { label: axis }),
      size: 30,
      grid: { show: false },
      incrs: ROUND_STEPS,
      space: names ? (LETTER - 1) * Math.min(lettersInName, 14) : 18 + LETTER * String(x.at(-1)).length,
      values: (_, ticks) => ticks.map((tick) => (names ? short(names[tick] ?? "", lettersInName) : String(tick))),
    };
    const up: uPlot.Axis = {
      ...both,
      ...(!percent && { label: measure }),
      size: 60,
      grid: { stroke: style.getPropertyValue("--line"), width: 1 },
      values: (_, ticks) => ticks.map((tick) => figure(tick, percent, 3)),
    };
    return [across, up];
  }

  private showTip(chart: uPlot, { x, names, series, percent }: Plot): void {
    const { idx: place, left = 0 } = chart.cursor;
    this.tip.hidden = true;
    if (place == null) return;
    const here = series.flatMap(({ label, values }, index) => (values[place] == null ? [] : [{ label, value: values[place], index }]));
    const row = ({ label, value, index }: (typeof here)[number]): HTMLElement =>
      make("div", {}, swatch(colour(index, series.length)), make("span", {}, short(label, 30)), make("b", {}, figure(value, percent, 4)));
    const highestFirst = here.sort((a, b) => b.value - a.value);
    this.tip.replaceChildren(make("strong", {}, names?.[place] ?? String(x[place])), ...highestFirst.slice(0, TIP_LINES).map(row));
    this.tip.hidden = here.length === 0;
    const isOnLeft = left > chart.over.clientWidth / 2;
    this.tip.style.left = `${Math.max(-50, isOnLeft ? left - this.tip.offsetWidth - 12 : left + 12)}px`;
  }
}

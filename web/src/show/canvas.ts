// Columns or lines over a number line, with a tip under the pointer.

import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

import { make } from "../dom";
import type { ChartModel } from "../engine/protocol";
import { colour, LETTER, swatch } from "./ink";
import { allShort } from "./labels";
import { type Plot, plot, roundNumbers, withPoint } from "./plot";

/** The tip lists this many lines, the highest first, and counts the others. */
const TIP_LINES = 16;
const TIP_LETTERS = 30;
/** With more lines than this, they are thin and have no dots. */
const CROWD = 12;
/** Lines of up to this many places have a dot on each. */
const DOTTED = 45;
/** Up to this many lines of chances are tinted underneath. */
const FILLED = 3;
/** The share of its slot that a column fills. More columns than `PACKED` overlap, since seams would shimmer. */
const COLUMN_SHARE = 0.82;
const OVERLAP = 1.4;
const PACKED = 100;
/** There is room for this many columns, however few there are. */
const FEWEST_SLOTS = 6;
/** The space above the highest value, and the most steps up to it. */
const HEADROOM = 1.06;
const VALUE_STEPS = 7;
/** Values that are all smaller than this are drawn as zero. */
const SMALLEST = 1e-300;
/** In pixels: the space between two labels, and what the axis of values takes. */
const LABEL_GAP = 22;
const VALUE_AXIS = 62;
const NAME_LETTERS = 16;

export class Canvas {
  private readonly tip = make("div", { className: "tip", hidden: true });
  private readonly plot: Plot;
  private readonly labels: Map<string, string>;
  private readonly tipNames: string[];
  private readonly placeNames: string[];
  /** The totals that a column stands for. Lines have none. */
  private readonly slot: number;
  private readonly drawn: uPlot;

  constructor(private readonly box: HTMLElement, private readonly model: ChartModel) {
    const { shape, series } = model;
    this.plot = plot(model);
    this.labels = new Map(model.labels);
    this.tipNames = allShort(series.map(({ name }) => name), TIP_LETTERS);
    this.placeNames = allShort(model.places, NAME_LETTERS);
    this.slot = typeof shape === "string" ? 0 : shape.columns / Number(this.plot.unit);
    const { low, high } = this.valueRange();
    // Chances can be too small for the library's own arithmetic, so it is given shares of the axis.
    const shares = this.plot.values.map((values) => values.map((value) => value && value / (high - low)));
    const options: uPlot.Options = {
      ...this.size(),
      padding: [12, Math.max(18, (LETTER * this.longestLabel()) / 2), 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: series.length <= CROWD && !this.slot } },
      scales: { x: { time: false, range: this.placeRange() }, y: { range: [low / (high - low), high / (high - low)] } },
      axes: this.axes(),
      series: [{}, ...series.map((_, index) => (this.slot ? this.columns() : this.line(index)))],
      hooks: { setCursor: [(chart): void => this.showTip(chart)], draw: [(chart): void => this.drawIntervals(chart, high - low)] },
    };
    this.drawn = new uPlot(options, [this.plot.x, ...shares], box);
    this.drawn.over.append(this.tip);
  }

  resize(): void {
    this.drawn.setSize(this.size());
  }

  remove(): void {
    this.drawn.destroy();
  }

  private size(): { width: number; height: number } {
    return { width: this.box.clientWidth, height: this.box.clientWidth < 500 ? 230 : 320 };
  }

  private ends(): { first: number; last: number } {
    return { first: this.plot.x[0] ?? 0, last: this.plot.x.at(-1) ?? 0 };
  }

  private placeRange(): [number, number] {
    const { first, last } = this.ends();
    const margin = Math.max(0.6 * this.slot, (FEWEST_SLOTS * this.slot - (last - first)) / 2, first === last ? 1 : 0);
    return [first - margin, last + margin];
  }

  /** It always reaches zero, so that lengths can be compared. */
  private valueRange(): { low: number; high: number } {
    const values = this.model.series.flatMap(({ points }) => points.flatMap(([, value, interval]) => interval ?? [value]));
    const low = HEADROOM * values.reduce((a, b) => Math.min(a, b), 0);
    const high = HEADROOM * values.reduce((a, b) => Math.max(a, b), 0);
    if (high - low < SMALLEST) return { low: 0, high: 1 };
    return { low, high: this.model.percent ? Math.min(1, high) : high };
  }

  /** `span` is that of the axis of values. */
  private drawIntervals(chart: uPlot, span: number): void {
    const { ctx: pen } = chart;
    const { origin, unit } = this.plot;
    pen.save();
    pen.strokeStyle = getComputedStyle(this.box).color;
    pen.lineWidth = devicePixelRatio;
    pen.beginPath();
    for (const [place, , interval] of this.model.series.flatMap(({ points }) => points)) {
      if (!interval) continue;
      const x = chart.valToPos(Number(BigInt(place) - origin) / Number(unit), "x", true);
      pen.moveTo(x, chart.valToPos(interval[0] / span, "y", true));
      pen.lineTo(x, chart.valToPos(interval[1] / span, "y", true));
    }
    pen.stroke();
    pen.restore();
  }

  /** Each stands in the slot that is nearest to its total. */
  private columns(): uPlot.Series {
    const { slot, plot } = this;
    const { first, last } = this.ends();
    const width = slot * ((last - first) / slot > PACKED ? OVERLAP : COLUMN_SHARE);
    const lefts = plot.x.map((x) => first + Math.round((x - first) / slot) * slot - width / 2);
    const disp: uPlot.Series.BarsPathBuilderDisplay = { x0: { unit: 1, values: () => lefts }, size: { unit: 1, values: () => [width] } };
    return { fill: colour(0, 1), width: 0, pxAlign: 0, points: { show: false }, paths: uPlot.paths.bars?.({ disp, radius: 0.08 }) };
  }

  /** A broken line always has dots, since a point that is joined to no other would not be seen. */
  private line(index: number): uPlot.Series {
    const { series, percent, across } = this.model;
    const ink = colour(index, series.length);
    const isCrowded = series.length > CROWD;
    const isDotted = series.every(({ points }) => points.length <= DOTTED) && !isCrowded;
    const isFilled = series.length <= FILLED && percent && across === "total";
    const hasLonePoints = series[index]?.points.length === 1 || series[index]?.breaks.length !== 0;
    const points = { show: isDotted || hasLonePoints, size: isDotted ? 6 : 3, fill: ink };
    return { stroke: ink, width: isCrowded ? 1 : 2, points, fill: isFilled ? `${ink}14` : undefined };
  }

  private nameOf(place: bigint): string {
    return this.model.places[Number(place)] ?? this.labels.get(String(place)) ?? withPoint(place, this.model.decimals);
  }

  private longestLabel(): number {
    const { places } = this.model;
    const lengths = this.plot.places.map((place) => this.nameOf(place).length);
    return Math.min(lengths.reduce((a, b) => Math.max(a, b), 1), places.length > 0 ? NAME_LETTERS : Infinity);
  }

  /** The columns of `7*d6` each get a label, where round numbers would fall between them. */
  private labelledPlaces(): number[] {
    const [low, high] = this.placeRange();
    const { first, last } = this.ends();
    const labels = Math.max(1, this.box.clientWidth - VALUE_AXIS) / (LABEL_GAP + LETTER * this.longestLabel());
    const leastStep = Math.max(1, (high - low) / labels);
    const round = this.slot >= leastStep ? this.plot.x : roundNumbers(first, last, leastStep);
    return round.length > 0 ? round : [first];
  }

  /** A label of a place that has a point keeps all its digits. */
  private labelAt(x: number): string {
    const { places, origin, unit } = this.plot;
    const place = places[this.plot.x.indexOf(x)] ?? origin + BigInt(Math.round(x)) * unit;
    return this.placeNames[Number(place)] ?? this.nameOf(place);
  }

  private axes(): uPlot.Axis[] {
    const { across, measure, percent } = this.model;
    const style = getComputedStyle(this.box);
    const font = `12px ${style.fontFamily}`;
    // The library lays an axis out only if a step of its own fits. This one always does, and is never used.
    const anyStep = { incrs: [10], space: 0 };
    const both = { stroke: style.getPropertyValue("--soft"), font, labelFont: font, labelSize: 18, ticks: { show: false }, ...anyStep };
    const placeAxis: uPlot.Axis = {
      ...both,
      ...(across !== "" && { label: across }),
      size: 26,
      grid: { show: false },
      splits: () => this.labelledPlaces(),
      values: (_, ticks) => ticks.map((tick) => this.labelAt(tick)),
    };
    const { low, high } = this.valueRange();
    const valueTicks = roundNumbers(low, high, (high - low) / VALUE_STEPS);
    const valueLabels = valueTicks.map((tick) => `${Number(((percent ? 100 : 1) * tick).toPrecision(3))}${percent ? "%" : ""}`);
    const valueAxis: uPlot.Axis = {
      ...both,
      label: measure,
      size: LETTER * (2 + Math.max(...valueLabels.map((label) => label.length))),
      grid: { stroke: style.getPropertyValue("--line"), width: 1 },
      splits: () => valueTicks.map((tick) => tick / (high - low)),
      values: () => valueLabels,
    };
    return [placeAxis, valueAxis];
  }

  private showTip({ cursor: { idx: index, left = 0 }, over }: uPlot): void {
    this.tip.hidden = true;
    const place = this.plot.places[index ?? -1];
    if (index == null || place === undefined) return;
    const { series, measure } = this.model;
    const lines = series.map(({ points }, line) => {
      const [, value = -Infinity, , text = "–"] = points.find(([own]) => own === String(place)) ?? [];
      const row = make("div", {}, swatch(colour(line, series.length)), make("span", {}, this.tipNames[line] || measure), make("b", {}, text));
      return { value, row };
    });
    const rows = lines.sort((a, b) => b.value - a.value).map(({ row }) => row);
    const more = rows.length > TIP_LINES ? [`and ${rows.length - TIP_LINES} lower`] : [];
    this.tip.replaceChildren(make("strong", {}, this.nameOf(place)), ...rows.slice(0, TIP_LINES), ...more);
    this.tip.hidden = lines.every(({ value }) => value === -Infinity);
    const isOnLeft = left > over.clientWidth / 2;
    this.tip.style.left = `${Math.max(-50, isOnLeft ? left - this.tip.offsetWidth - 12 : left + 12)}px`;
  }
}

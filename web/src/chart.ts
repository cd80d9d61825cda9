import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

import { byId, make, short } from "./dom";
import type { Plot } from "./plot";

const PALETTE = ["#6d5df0", "#e8762c", "#16a394", "#d6409f", "#3b93e8", "#b59a12", "#dc4a4a", "#7d8a99"];
/** The tip lists this many lines, the highest first. */
const TIP_LINES = 8;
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
    const { x, names, series, bars, percent } = plot;
    const style = getComputedStyle(this.box);
    const [stroke, lines] = [style.getPropertyValue("--soft"), style.getPropertyValue("--line")];
    const axis = { stroke, font: `12px ${style.fontFamily}`, ticks: { show: false } };
    const margin = bars || x.length === 1 ? 0.6 * ((x[1] ?? 1 + (x[0] ?? 0)) - (x[0] ?? 0)) : 0;
    const room = Math.max(8, Math.floor(this.box.clientWidth / 8 / x.length));
    const line = (_: unknown, index: number): uPlot.Series => {
      const ink = colour(index, series.length);
      const filled = series.length <= 3 && percent && plot.axis === "total";
      if (bars) return { fill: ink, width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.82, 90], radius: 0.08 }) };
      const points = { show: x.length <= 45 && series.length <= 12, size: 6, fill: ink };
      return { stroke: ink, width: series.length > 12 ? 1 : 2, spanGaps: true, points, fill: filled ? `${ink}14` : undefined };
    };
    const steps = Array.from({ length: 19 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();
    const options: uPlot.Options = {
      ...this.size(),
      padding: [12, 18, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: series.length <= 12 && !bars } },
      scales: {
        x: { time: false, range: (_, low, high) => [Math.min(low, x[0] ?? 0) - margin, Math.min(high, x.at(-1) ?? 0) + margin] },
        y: { range: (_, low, high) => [Math.min(0, low), percent ? Math.min(1, 1.06 * high) || 1 : Math.max(0, 1.06 * high) || 1] },
      },
      axes: [
        {
          ...axis,
          grid: { show: false },
          incrs: steps,
          space: names ? 7 * Math.min(room, 14) : 18 + 8 * String(x.at(-1)).length,
          size: 30,
          ...(plot.axis !== "total" && plot.axis !== "" && { label: plot.axis, labelFont: axis.font, labelSize: 18 }),
          values: (_, ticks) => ticks.map((tick) => (names ? short(names[tick] ?? "", room) : String(tick))),
        },
        { ...axis, size: 60, grid: { stroke: lines, width: 1 }, values: (_, ticks) => ticks.map((tick) => figure(tick, percent, 3)) },
      ],
      series: [{}, ...series.map(line)],
      hooks: { setCursor: [(chart): void => this.point(chart, plot)] },
    };
    this.drawn = new uPlot(options, [x, ...series.map(({ values }) => values)], this.box);
    this.tip.hidden = true;
    this.drawn.over.append(this.tip);
  }

  private point(chart: uPlot, { x, names, series, percent }: Plot): void {
    const { idx: place, left = 0 } = chart.cursor;
    this.tip.hidden = place == null;
    if (place == null) return;
    const here = series.flatMap(({ label, values }, index) => (values[place] == null ? [] : [{ label, value: values[place], index }]));
    const row = ({ label, value, index }: (typeof here)[number]): HTMLElement =>
      make("div", {}, swatch(colour(index, series.length)), make("span", {}, short(label, 30)), make("b", {}, figure(value, percent, 4)));
    const rows = here.sort((a, b) => b.value - a.value).slice(0, TIP_LINES).map(row);
    this.tip.replaceChildren(make("strong", {}, names?.[place] ?? String(x[place])), ...rows);
    const onLeft = left > chart.over.clientWidth / 2;
    this.tip.style.left = `${Math.max(-50, onLeft ? left - this.tip.offsetWidth - 12 : left + 12)}px`;
  }
}

// Level bars, which leave room for long names: win, tie and lose for `d20 vs d12`.

import { make } from "../dom";
import type { ChartModel, Series } from "../engine/protocol";
import { colour } from "./ink";
import { allShort } from "./labels";

const LABEL_LETTERS = 36;
/** If any chance reaches this, or there is just one, a full bar is a certainty. Otherwise it is the highest chance. */
const LIKELY = 0.25;

export function levelBars({ series, places, percent, measure }: ChartModel): HTMLElement {
  const values = series.flatMap(({ points }) => points.map(([, value]) => value));
  const lowest = Math.min(0, ...values);
  const highest = Math.max(0, ...values);
  const isOutOfAll = percent && (highest >= LIKELY || values.length === 1);
  const span = isOutOfAll ? 1 : highest - lowest || 1;

  const bar = (name: string, [, value, interval, text]: Series["points"][number], ink: string): HTMLElement => {
    const filled = make("i");
    filled.style.background = ink;
    filled.style.marginLeft = `${(100 * (Math.min(0, value) - lowest)) / span}%`;
    filled.style.width = `${(100 * Math.abs(value)) / span}%`;
    const track = make("span", { className: isOutOfAll ? "track" : "" }, filled);
    if (interval) {
      const whisker = make("u");
      whisker.style.left = `${(100 * (interval[0] - lowest)) / span}%`;
      whisker.style.width = `${(100 * (interval[1] - interval[0])) / span}%`;
      track.append(whisker);
    }
    return make("dd", { title: name }, track, text);
  };
  const labels = allShort(places, LABEL_LETTERS);
  const group = (place: string, at: number): HTMLElement => {
    const bars = series.flatMap(({ name, points }, index) => {
      return points.filter(([own]) => Number(own) === at).map((point) => bar(name || measure, point, colour(index, series.length)));
    });
    return make("div", {}, make("dt", { title: place }, labels[at] ?? ""), ...(bars.length > 0 ? bars : [make("dd")]));
  };
  // Many bars scroll, so the keyboard must be able to reach them.
  return make("div", { className: "bars", tabIndex: 0, role: "group", ariaLabel: measure }, make("dl", {}, ...places.map(group)));
}

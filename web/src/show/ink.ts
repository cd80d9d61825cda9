// The colours that every kind of chart shares.

import { make } from "../dom";

/** The width of a letter in a chart, in pixels. */
export const LETTER = 7.5;
const PALETTE = ["#6d5df0", "#e8762c", "#16a394", "#d6409f", "#3b93e8", "#b59a12", "#dc4a4a", "#7d8a99", "#5aa81e", "#96603a", "#e99ad0", "#1f5fa8"];

/** Many lines are usually steps of one thing, so they run through the hues in order. */
export function colour(index: number, count: number): string {
  return (count <= PALETTE.length ? PALETTE[index] : undefined) ?? `hsl(${250 - (230 * index) / count} 68% 55%)`;
}

export function swatch(background: string): HTMLElement {
  const element = make("i", { className: "swatch" });
  element.style.background = background;
  return element;
}

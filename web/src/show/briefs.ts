// The chief figures: a headline over the chart, and a legend under it.

import { byId, make } from "../dom";
import type { Brief, Briefs, ChartModel } from "../engine/protocol";
import { colour, swatch } from "./ink";
import { allShort } from "./labels";

/** More outputs than this get no headline, which would push the chart away. */
const IN_HEADLINE = 4;
/** Of more series than this, the legend names some at even steps. Their colours run in order. */
const IN_LEGEND = 16;
const LABEL_LETTERS = 40;

/** Each is cut to fit, and has its colour if `isInked`. */
function labels(texts: string[], isInked: boolean): HTMLElement[] {
  const swatches = (index: number): HTMLElement[] => (isInked ? [swatch(colour(index, texts.length))] : []);
  return allShort(texts, LABEL_LETTERS).map((text, index) => make("span", { className: "label", title: texts[index] ?? "" }, ...swatches(index), text));
}

/** As in "mean 7.00 · deviation 2.42". */
function figures({ figures }: Brief): HTMLElement {
  const parts = figures.flatMap(({ name, text }, index) => [index > 0 ? " · " : "", name && `${name} `, make("b", {}, text)]);
  return make("span", {}, ...parts);
}

/** Each line's name has the first figure of its roll beside it. */
function legend({ series }: ChartModel, briefs: Brief[]): HTMLElement[] {
  const step = Math.ceil(series.length / IN_LEGEND);
  const names = labels(series.map(({ name }) => name), true);
  const items = series.flatMap(({ name }, index) => {
    if (index % step !== 0 && index !== series.length - 1) return [];
    const { figures = [] } = briefs.find(({ short_label }) => short_label === name) ?? {};
    const [first] = figures.some((figure) => figure.name === "mean") ? figures : [];
    return [make("li", {}, names[index] ?? "", first ? ` ${first.name} ${first.text}` : "")];
  });
  return step > 1 ? [...items, make("li", {}, `${series.length} in all`)] : items;
}

/** With `isAsked`, each roll's first figure answers a question, and so every brief is in the headline. */
export function showBriefs({ briefs, is_whole, has_totals }: Briefs, chart: ChartModel, isAsked: boolean): void {
  const { series, below } = chart;
  const isAllInHeadline = (isAsked && has_totals) || (is_whole && briefs.length <= IN_HEADLINE);
  const headlined = isAllInHeadline ? briefs : briefs.filter((brief) => brief.kind === "statement").slice(0, IN_HEADLINE);
  const isLegendToo = series.length > 1 && series.length === headlined.length && series.every(({ name }, index) => name === headlined[index]?.short_label);
  const names = labels(headlined.map((brief) => (headlined.length > 1 ? brief.short_label : brief.label)), isLegendToo);
  byId("figures").replaceChildren(...headlined.map((brief, index) => make("li", {}, names[index] ?? "", figures(brief))));
  byId("legend").replaceChildren(...(series.length > 1 && !isLegendToo ? legend(chart, is_whole ? briefs : []) : []));
  byId("below-legend").replaceChildren(...(below && below.series.length > 1 ? legend(below, []) : []));
  byId("question").hidden = !has_totals;
}

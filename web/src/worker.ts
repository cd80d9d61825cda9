// Runs the engine off the page's thread.

import { Engine, initSync, lesson, watch } from "oddly/workbench";

import { reason } from "./dom";
import { type ChartModel, plot } from "./plot";
import type { Figures, FromWorker, Jobs, Page, Solved, ToWorker } from "./protocol";
import type { State } from "./state";

const PROGRESS_EVERY_MS = 100;

let engine: Engine;
let latest: { problem: string; solved: Solved } | undefined;
let reported = 0;

function send(message: FromWorker): void {
  postMessage(message);
}

watch(({ share }) => {
  if (performance.now() - reported >= PROGRESS_EVERY_MS) {
    reported = performance.now();
    send({ progress: share ?? -1 });
  }
  return true;
});

/** Makes sure that the engine holds this state's report. A change of view needs no new one. */
function solve({ text, language, dialect, sweep, fractions }: State): Solved {
  const problem = JSON.stringify({ text: text.toWellFormed(), language, dialect, sweep: sweep.toWellFormed(), fractions });
  if (latest?.problem !== problem) latest = { problem, solved: JSON.parse(engine.solve(problem)) as Solved };
  return latest.solved;
}

function showing({ view, arrangement, fractions }: State): string {
  return JSON.stringify({ view, arrangement, fractions });
}

const jobs: Jobs = {
  answer({ state }) {
    const solved = solve(state);
    if (solved.error) return solved;
    const figures = JSON.parse(engine.figures()) as Figures[];
    if (figures.length === 0) return solved;
    const page = JSON.parse(engine.table(showing(state), 0, 0)) as Page;
    return { ...solved, result: { plot: plot(JSON.parse(engine.chart(showing(state))) as ChartModel), page, figures } };
  },
  page({ state, page, panel }) {
    solve(state);
    return JSON.parse(engine.table(showing(state), page, panel)) as Page;
  },
  render({ state, format }) {
    solve(state);
    return engine.render(format, showing(state));
  },
  lesson: ({ dice, sides }) => JSON.parse(lesson(dice, sides)) as string[][],
};

onmessage = ({ data }: MessageEvent<ToWorker>): void => {
  try {
    if ("module" in data) {
      initSync(data);
      engine = new Engine();
    } else {
      reported = performance.now();
      send({ result: jobs[data.name](data.job as never) });
    }
  } catch (error) {
    send({ failure: reason(error) });
  }
};

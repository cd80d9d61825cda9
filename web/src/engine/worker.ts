// Runs the engine off the page's thread.

import { Engine, initSync, lesson, watch } from "oddly/workbench";

import { reason } from "../dom";
import { problemOf, type State } from "../state";
import type { Briefs, ChartModel, FromWorker, Jobs, Page, Solved, ToWorker } from "./protocol";

const PROGRESS_EVERY_MS = 100;

let engine: Engine;
/** The state whose report the engine holds. */
let held: { state: State; solved: Solved } | undefined;
let reported = 0;
let deadline = Infinity;

function send(message: FromWorker): void {
  postMessage(message);
}

watch((progress) => {
  if (performance.now() - reported >= PROGRESS_EVERY_MS) {
    reported = performance.now();
    send({ progress });
  }
  return performance.now() < deadline;
});

/** Makes sure that the engine holds this state's report. Another view needs no new one, nor do the fractions of exact odds. */
function solve(state: State): Solved {
  const { fractions } = held?.solved.is_exact ? held.state : state;
  if (held && problemOf(held.state) === problemOf({ ...state, fractions })) return held.solved;
  held = { state, solved: JSON.parse(engine.solve(problemOf(state))) as Solved };
  return held.solved;
}

function showing({ view, arrangement, fractions, all }: State): string {
  return JSON.stringify({ view, arrangement, fractions, all });
}

const jobs: Jobs = {
  answer({ state, page, panel, patienceMs = Infinity }) {
    deadline = performance.now() + patienceMs;
    const solved = solve(state);
    deadline = Infinity;
    if (!solved.has_outputs) return solved;
    const odds = {
      chart: JSON.parse(engine.chart(showing(state))) as ChartModel,
      page: JSON.parse(engine.table(showing(state), page, panel)) as Page,
      briefs: JSON.parse(engine.briefs(state.asked, state.total.toWellFormed())) as Briefs,
    };
    return { ...solved, odds };
  },
  render: ({ state, format }) => (solve(state).has_outputs ? engine.render(format, showing(state)) : undefined),
  roll: ({ state, seed }) => JSON.parse(engine.roll(problemOf(state), seed)) as ReturnType<Jobs["roll"]>,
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

// The odds or the strategy as a file. A download waits its turn, and only Stop ends it.

import { reason } from "../dom";
import { type Runner, Stopped } from "../engine/runner";
import { download, fileStem } from "../keep/files";
import { say } from "../message";
import type { State } from "../state";
import { watched } from "./working";

const TYPES: Record<string, string> = { csv: "text/csv", tidy: "text/csv", json: "application/json", svg: "image/svg+xml" };
/** Excel takes a CSV for UTF-8 only if it starts with this. */
const BYTE_ORDER_MARK = "\ufeff";

/** A CSV that is all ASCII needs no mark. */
function asFile(text: string, format: string): Blob {
  const mark = TYPES[format] === "text/csv" && /\P{ASCII}/u.test(text) ? BYTE_ORDER_MARK : "";
  return new Blob([mark, text], { type: TYPES[format] });
}

/** As in `ability-scores-at-least.csv`. */
function nameOf({ text, view, arrangement }: State, format: string): string {
  const running = view === "normal" ? "" : `-${view}`;
  const ending = format === "tidy" ? "-tidy.csv" : `.${format}`;
  return `${fileStem(text)}${arrangement === "summary" ? "-summary" : running}${ending}`;
}

/** With `choices`, a CSV holds the strategy in place of the odds. */
export function downloadOdds(runner: Runner, state: State, format: string): Promise<void> {
  const choices = state.choices && format !== "csv";
  return downloadAs(nameOf(state, format), runner, { state: { ...state, choices }, format });
}

export function downloadStrategy(runner: Runner, state: State): Promise<void> {
  return downloadAs(`${fileStem(state.text)}-strategy.csv`, runner, { state, format: "csv" });
}

async function downloadAs(name: string, runner: Runner, job: { state: State; format: string }): Promise<void> {
  try {
    const text = await watched(runner.run("render", job));
    if (text === undefined) say("There are no odds to download.");
    else download(name, asFile(text, job.format));
  } catch (error) {
    if (!(error instanceof Stopped)) say(`The download failed: ${reason(error)}.`);
  }
}

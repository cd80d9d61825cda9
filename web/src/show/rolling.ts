// The Roll button, which plays each output once. It has a worker of its own, so it never waits for the odds.

import { byId, make, reason, sentence, short } from "../dom";
import { Runner, Stopped } from "../engine/runner";
import { BLANK, problemOf, type State } from "../state";

/** A sweep can have thousands of outputs, and a roll thousands of dice. */
const MOST_LINES = 40;
const MOST_LETTERS = 300;

function showLines(lines: string[]): void {
  const more = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
  const shown = [...lines.slice(0, MOST_LINES), ...more];
  byId("rolled").replaceChildren(...shown.map((line) => make("li", {}, short(line, MOST_LETTERS))));
}

export class Rolling {
  private readonly runner = new Runner(() => showLines(["Rolling…"]));
  private state = BLANK;

  constructor() {
    byId("roll").onclick = (): Promise<void> => this.roll();
  }

  /** The dice of another text are cleared away. */
  update(state: State): void {
    if (problemOf(state) !== problemOf(this.state)) {
      this.runner.stop();
      showLines([]);
    }
    this.state = state;
  }

  private async roll(): Promise<void> {
    const { state } = this;
    const [seed = 0] = crypto.getRandomValues(new Uint32Array(1));
    this.runner.stop();
    try {
      const { lines, error } = await this.runner.run("roll", { state, seed });
      if (problemOf(state) === problemOf(this.state)) showLines(error ? [`No roll: ${sentence(error.message)}`] : lines);
    } catch (error) {
      if (!(error instanceof Stopped)) showLines([`The engine stopped: ${reason(error)}.`]);
    }
  }
}

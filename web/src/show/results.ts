// Asks the engine about the current state, and shows what comes back.

import { byId, reason, sentence } from "../dom";
import type { Answer, Odds, Request, Solved } from "../engine/protocol";
import { engine, Runner, Stopped } from "../engine/runner";
import { say } from "../message";
import { BLANK, problemOf, type State } from "../state";
import { showBriefs } from "./briefs";
import { Chart } from "./chart";
import { downloadOdds, downloadStrategy } from "./downloads";
import { Glance } from "./glance";
import { chosenPage, showTables } from "./table";
import { showProgress, watched } from "./working";

const FIRST_PAGE = { page: 0, panel: 0 };
/** Work that takes longer than this gets an estimate meanwhile, which may take as long again. */
const PATIENCE_MS = 1000;

/** `good` is for current odds, `estimate` for a simulation in their place, and `bad` for a failure. */
type Tone = "good" | "estimate" | "bad" | "plain";

export class Results {
  readonly glance = new Glance();
  private readonly chart = new Chart("chart");
  private readonly below = new Chart("below");
  private readonly runner = new Runner(showProgress);
  /** Simulates beside it. */
  private readonly estimator = new Runner();
  /** The state whose estimate is on show, if one is. */
  private estimated: State | undefined;
  /** The limit that the odds of the failed problem have run into. */
  private limit: string | undefined;
  private wanted = BLANK;
  private pause = 0;
  /** Counts the questions, so that only the latest is answered. */
  private turn = 0;
  /** The problem that gave no odds, or was stopped. Another view of it is not tried. */
  private failed: string | undefined;
  /** The odds on show are those of a sheet that has been left. */
  private isOtherSheet = false;

  /** `onUnsolved` hears when the last answer's errors and notes have been left behind by slow work. */
  constructor(private readonly onSolved: (solved: Solved) => void, private readonly onUnsolved: () => void) {
    byId("stop").onclick = (): void => this.runner.stop();
    byId("again").onclick = (): void => {
      say("");
      void this.ask(FIRST_PAGE);
    };
    byId("page").onchange = byId("panel").onchange = (): Promise<void> => this.ask(chosenPage());
    byId("download-strategy").onclick = (): Promise<void> => downloadStrategy(this.runner, this.wanted);
    for (const button of document.querySelectorAll<HTMLElement>("[data-format]")) {
      button.onclick = (): Promise<void> => downloadOdds(this.estimated ? this.estimator : this.runner, this.estimated ?? this.wanted, button.dataset.format ?? "csv");
    }
  }

  /** For another sheet. It forgets any failure, so that a sheet that is opened again gets its remarks again. */
  reset(): void {
    this.isOtherSheet = true;
    this.failed = undefined;
  }

  update(state: State, pauseMs: number): void {
    this.wanted = state;
    this.turn++;
    clearTimeout(this.pause);
    if (problemOf(state) === this.failed) return void (this.limit && this.estimate(FIRST_PAGE));
    this.failed = undefined;
    this.pause = setTimeout(() => void this.ask(FIRST_PAGE), pauseMs);
  }

  private async ask(place: typeof FIRST_PAGE): Promise<void> {
    const state = this.wanted;
    const problem = problemOf(state);
    const turn = ++this.turn;
    const isLatest = (): boolean => turn === this.turn;
    // Work on this same problem goes on, and then its next view costs nothing.
    const isOutdated = (request: Request): boolean => request.name === "answer" && problemOf(request.job.state) !== problem;
    if (this.limit && problem === this.failed) return this.estimate(place);
    this.failed = this.limit = undefined;
    byId("again").hidden = true;
    const slow = setTimeout(() => void (isLatest() && this.estimate(place)), PATIENCE_MS);
    try {
      await engine();
      if (!isLatest()) return;
      this.runner.stop(isOutdated);
      const answer = await watched(this.runner.run("answer", { state, ...place }), () => this.showWorking());
      if (answer.limit) this.runner.release();
      if (!isLatest()) return;
      if (!answer.odds) this.failed = problem;
      this.show(answer);
      this.limit = answer.limit ? answer.errors[0]?.message : undefined;
      if (this.limit) await this.estimate(place);
      else this.estimator.stop();
    } catch (error) {
      if (!isLatest()) return;
      this.estimator.stop();
      this.failed = problem;
      this.showStatus("Stopped", "bad");
      byId("again").hidden = false;
      if (!(error instanceof Stopped)) say(`The engine stopped: ${reason(error)}.`);
    } finally {
      clearTimeout(slow);
    }
  }

  /** Shows a simulation in place of odds that are slow, or have run into a limit. If it fails too, nothing changes. */
  private async estimate(place: typeof FIRST_PAGE): Promise<void> {
    const { turn, wanted } = this;
    if (wanted.simulate) return;
    const state = { ...wanted, simulate: true, fractions: false, choices: false };
    this.estimator.stop((request) => request.name === "answer" && problemOf(request.job.state) !== problemOf(state));
    const answer = await this.estimator.run("answer", { state, ...place, patienceMs: PATIENCE_MS }).catch(() => undefined);
    if (!answer?.odds || turn !== this.turn) return;
    this.showOdds(answer.odds);
    this.estimated = state;
    const why = this.limit ? `An estimate, since ${this.limit}` : "An estimate, while the odds are worked out";
    this.showStatus(`${why} · ${answer.odds.page.remarks}`, "estimate");
  }

  private showWorking(): void {
    this.showStatus("Working…", "plain");
    this.onUnsolved();
  }

  private show({ odds, ...solved }: Answer): void {
    this.onSolved(solved);
    if (odds) return this.showOdds(odds);
    const [error, ...later] = solved.errors;
    if (error) {
      this.showStatus("No result", "bad");
      this.glance.say(later.length > 0 ? `${solved.errors.length} errors, listed under the editor` : sentence(error.message));
    } else {
      byId("answer").hidden = true;
      this.showStatus("Nothing to show yet", "plain");
    }
  }

  private showOdds({ chart, page, briefs }: Odds): void {
    this.isOtherSheet = false;
    this.estimated = undefined;
    byId("answer").hidden = false;
    this.showStatus(page.remarks.replace(/^./, (first) => first.toUpperCase()), "good");
    showBriefs(briefs, chart, this.wanted.total !== "");
    this.glance.show(briefs.briefs);
    showTables(page);
    this.chart.draw(chart);
    this.below.draw(chart.below);
  }

  /** Odds that no longer match the text stay, faded and marked, so that the page does not jump while typing. */
  private showStatus(text: string, tone: Tone): void {
    const isCurrent = tone === "good" || tone === "estimate";
    Object.assign(byId("status"), { textContent: text, className: tone });
    if (this.isOtherSheet) byId("answer").hidden = true;
    byId("answer").inert = !isCurrent;
    byId("stale").hidden = isCurrent || Boolean(byId("answer").hidden);
    if (!isCurrent) this.glance.say(text);
  }
}

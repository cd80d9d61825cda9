// Asks the engine about the current state, and shows what comes back.

import { Chart } from "./chart";
import { byId, make, reason } from "./dom";
import { say } from "./message";
import type { Solved } from "./protocol";
import { Runner, Stopped } from "./runner";
import type { State } from "./state";
import { showFigures, showTable } from "./table";

/** Work that takes longer than this shows its progress. */
const PATIENCE_MS = 300;
const TYPES: Record<string, string> = { csv: "text/csv", json: "application/json", svg: "image/svg+xml" };

/** Excel takes a CSV for UTF-8 only if it starts with this. */
const BYTE_ORDER_MARK = "\ufeff";
/** A download's address is kept for this long. */
const DOWNLOAD_MS = 60_000;
/** Beyond any table, and within the engine's numbers. */
const LAST_PAGE = 1e9;

/** A CSV that is all ASCII needs no mark, and so stays just as the command line writes it. */
function asFile(text: string, format: string): Blob {
  const mark = format === "csv" && /\P{ASCII}/u.test(text) ? BYTE_ORDER_MARK : "";
  return new Blob([mark, text], { type: TYPES[format] });
}

/** The number in a box that counts from 1, as an index from 0. */
function indexIn(id: string): number {
  const number = byId<HTMLInputElement>(id).valueAsNumber || 1;
  return Math.min(Math.max(0, number - 1), LAST_PAGE);
}

export class Results {
  private readonly chart = new Chart();
  private readonly runner = new Runner((fraction) => {
    if (fraction < 0) byId("progress").removeAttribute("value");
    else byId<HTMLProgressElement>("progress").value = fraction;
  });
  private latest = 0;
  /** The state whose results are on show. */
  private shown: State | undefined;

  constructor(private readonly onSolved: (solved: Solved, state: State) => void) {
    byId("stop").onclick = (): void => this.runner.stop();
    byId("page").onchange = byId("panel").onchange = (): Promise<void> => this.withShown((state) => this.turnPage(state));
    for (const button of document.querySelectorAll<HTMLElement>("[data-format]")) {
      button.onclick = (): Promise<void> => this.withShown((state) => this.download(state, button.dataset.format ?? "csv"));
    }
  }

  private status(text: string, className: string): void {
    Object.assign(byId("status"), { textContent: text, className });
    // Results that no longer match the text stay, faded, so that the page does not jump while typing.
    byId("answer").inert = className !== "good";
  }

  /** Runs a job with a progress bar and a stop button, and says so if it fails. */
  private async watched(job: () => Promise<void>): Promise<void> {
    const turn = ++this.latest;
    const slow = setTimeout(() => {
      byId("progress").removeAttribute("value");
      byId("working").hidden = false;
    }, PATIENCE_MS);
    try {
      await job();
    } catch (error) {
      if (turn !== this.latest) return;
      this.status("Stopped", "bad");
      if (!(error instanceof Stopped)) say(`The engine stopped: ${reason(error)}. It starts afresh at your next change.`);
    } finally {
      clearTimeout(slow);
      if (turn === this.latest) byId("working").hidden = true;
    }
  }

  private async withShown(job: (state: State) => Promise<void>): Promise<void> {
    const state = this.shown;
    if (state) await this.watched(() => job(state));
  }

  update(state: State): Promise<void> {
    this.shown = undefined;
    return this.watched(async () => {
      const answer = await this.runner.run("answer", { state });
      // WebAssembly never gives memory back.
      if (answer.limit) this.runner.stop();
      this.onSolved(answer, state);
      byId("answer").hidden = !answer.result && (!answer.error || byId("table").childElementCount === 0);
      if (!answer.result) return this.status(answer.error ? "No result" : "Nothing to show yet", answer.error ? "bad" : "");
      const { plot, page, figures } = answer.result;
      this.shown = state;
      this.status(page.remarks.replace(/^./, (first) => first.toUpperCase()), "good");
      showFigures(figures, plot);
      showTable(page);
      this.chart.draw(plot);
    });
  }

  private async turnPage(state: State): Promise<void> {
    showTable(await this.runner.run("page", { state, page: indexIn("page"), panel: indexIn("panel") }));
  }

  private async download(state: State, format: string): Promise<void> {
    const text = await this.runner.run("render", { state, format });
    const href = URL.createObjectURL(asFile(text, format));
    make("a", { href, download: `odds.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  }
}

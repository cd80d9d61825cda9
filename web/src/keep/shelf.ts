// The "My sheets" dialog: every sheet with its versions, and the way to and from files.

import { byId, make, reason, short } from "../dom";
import { say } from "../message";
import { BLANK, checked, type State } from "../state";
import type { Desk } from "./desk";
import { download, fileStem, textOf } from "./files";
import { allSheets, readSheet, removeSheet, type Sheet, type Version } from "./store";
import { titleOf } from "./title";

const PREVIEW_LETTERS = 400;
/** Of the lines after the title, which tell two sheets of one name apart. */
const LINE_LETTERS = 80;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export class Shelf {
  private readonly dialog = byId<HTMLDialogElement>("shelf");

  /** `change` edits the open sheet, as typing does. */
  constructor(private readonly desk: Desk, private readonly change: (state: State) => void) {
    const picker = byId<HTMLInputElement>("file");
    byId("open-shelf").onclick = (): void => {
      this.list();
      this.dialog.showModal();
    };
    byId("new-sheet").onclick = this.closing(() => desk.visit("blank", BLANK));
    byId("save-file").onclick = this.closing(() => this.saveFile(desk.state));
    byId("open-file").onclick = (): void => picker.click();
    picker.onchange = this.closing(() => {
      void this.openFiles([...(picker.files ?? [])]);
      picker.value = "";
    });
  }

  private closing(action: () => void): () => void {
    return (): void => {
      this.dialog.close();
      action();
    };
  }

  private saveFile({ text, sweep, dialect }: State): void {
    download(`${fileStem(text)}.oddly`, new Blob([text]));
    if (sweep.trim() || dialect !== "default") say("The file holds the text, but not the Sweep box or the dialect. A link holds all three.");
  }

  private async openFiles(files: File[]): Promise<void> {
    const failures = [];
    for (const file of files) {
      try {
        this.desk.add(checked({ text: await textOf(file) }));
      } catch (error) {
        failures.push(`${file.name} cannot be opened: ${reason(error)}.`);
      }
    }
    if (failures.length > 0) say(failures.join(" "));
  }

  private list(): void {
    const sheets = allSheets();
    byId("no-sheets").hidden = sheets.length > 0;
    byId("sheets").replaceChildren(...sheets.map((sheet) => this.item(sheet)));
  }

  /** Another tab may have changed the sheet since the list was made. */
  private open(sheet: Sheet): void {
    this.desk.open(readSheet(sheet.id) ?? sheet);
  }

  private item(sheet: Sheet): HTMLElement {
    const title = titleOf(sheet.state.text);
    const isOpen = sheet.id === this.desk.id;
    const name = make("button", { className: "name", onclick: this.closing(() => this.open(sheet)) }, title);
    const when = make("small", {}, `${isOpen ? "Open now · " : ""}${WHEN.format(sheet.edited)}`);
    const remove = make("button", { ariaLabel: `Delete ${title}`, onclick: () => this.remove(sheet) }, "Delete");
    const versions = make("ol", {}, ...sheet.versions.map((version) => this.version(sheet, version)));
    const preview = make("code", { className: "preview" }, short(sheet.state.text.trim().split("\n").slice(1).join("  "), LINE_LETTERS));
    const history = make("details", { hidden: sheet.versions.length === 0 }, make("summary", {}, `Earlier versions (${sheet.versions.length})`), versions);
    return make("li", { ariaCurrent: String(isOpen) }, make("div", { className: "bar" }, name, when, remove), preview, history);
  }

  /** Going back is an edit like any other, so the text that it replaces becomes a version. */
  private version(sheet: Sheet, { edited, state }: Version): HTMLElement {
    const onclick = this.closing(() => {
      this.open(sheet);
      this.change(state);
    });
    const heading = make("div", { className: "bar" }, make("small", {}, WHEN.format(edited)), make("button", { onclick }, "Go back to this"));
    return make("li", {}, heading, make("pre", {}, short(state.text, PREVIEW_LETTERS)));
  }

  private remove({ id, state }: Sheet): void {
    if (!confirm(`Delete "${titleOf(state.text)}" and its earlier versions for good?`)) return;
    removeSheet(id);
    if (id === this.desk.id) this.desk.visit("blank", BLANK);
    this.list();
    byId("new-sheet").focus();
  }
}

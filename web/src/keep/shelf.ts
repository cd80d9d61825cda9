// The "My sheets" dialog: every sheet with its versions, the deleted ones, and the way to and from files.

import { byId, make, reason } from "../dom";
import { say } from "../message";
import { short } from "../show/labels";
import { BLANK, checked, type State } from "../state";
import { askToPersist, exported, importSheets } from "./backup";
import type { Desk } from "./desk";
import { download, fileStem, textOf } from "./files";
import { allSheets, deletedSheets, readSheet, removeSheet, type Sheet, type Version, writeSheet } from "./store";
import { titleOf } from "./title";
import { linesOnlyIn, workOf } from "./versions";

const PREVIEW_LETTERS = 400;
/** Of the lines after the title, which tell two sheets of one name apart. */
const LINE_LETTERS = 80;
/** The longest text that the engine takes. */
const SHEET_MIB = 1;
/** More than a browser stores for one site. */
const EXPORT_MIB = 32;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** The lines that the next text lacks. If it only added some, then those. */
function differences(version: State, next: State): HTMLElement[] {
  const own = linesOnlyIn(workOf(version), workOf(next));
  const added = linesOnlyIn(workOf(next), workOf(version));
  if (!own && !added) return [make("p", {}, "The same lines, laid out differently")];
  return [make("p", {}, own ? "It had:" : "It did not have:"), make("pre", {}, short(own || added, PREVIEW_LETTERS))];
}

export class Shelf {
  private readonly dialog = byId<HTMLDialogElement>("shelf");

  /** `change` edits the open sheet, as typing does. */
  constructor(private readonly desk: Desk, private readonly change: (state: State) => void) {
    byId("open-shelf").onclick = (): void => this.show();
    byId("new-sheet").onclick = this.closing(() => desk.visit("blank", BLANK));
    byId("save-file").onclick = this.closing(() => this.saveFile((desk.stored() ?? desk).state));
    byId("export").onclick = (): void => download("oddly-sheets.json", new Blob([exported()], { type: "application/json" }));
    this.picks("open-file", "file", async (file) => desk.add(checked({ text: await textOf(file, SHEET_MIB) })));
    this.picks("import", "exported", async (file) => {
      importSheets(await textOf(file, EXPORT_MIB));
      this.show();
    });
  }

  private show(): void {
    this.list();
    this.dialog.showModal();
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

  /** Makes this button ask for files with this hidden input, and open each. */
  private picks(button: string, input: string, open: (file: File) => Promise<void>): void {
    const picker = byId<HTMLInputElement>(input);
    byId(button).onclick = (): void => picker.click();
    picker.onchange = async (): Promise<void> => {
      const files = [...(picker.files ?? [])];
      const failures: string[] = [];
      picker.value = "";
      this.dialog.close();
      for (const file of files) {
        await open(file).catch((error) => failures.push(`${file.name} cannot be opened: ${reason(error)}.`));
      }
      if (failures.length > 0) say(failures.join(" "));
    };
  }

  private list(): void {
    const sheets = allSheets();
    const deleted = deletedSheets();
    byId("no-sheets").hidden = sheets.length > 0;
    byId("sheets").replaceChildren(...sheets.map((sheet) => this.item(sheet)));
    byId("bin").hidden = deleted.length === 0;
    byId("deleted").replaceChildren(...deleted.map((sheet) => this.deletedItem(sheet)));
    if (sheets.length > 0) void askToPersist().then((isPersistent) => (byId("not-persistent").hidden = isPersistent));
    this.desk.followStore();
  }

  /** Another tab may have changed the sheet since the list was made. */
  private latest(sheet: Sheet): Sheet {
    return readSheet(sheet.id) ?? sheet;
  }

  private item(sheet: Sheet): HTMLElement {
    const title = titleOf(sheet.state.text);
    const isOpen = sheet.id === this.desk.id;
    const name = make("button", { className: "name", onclick: this.closing(() => this.desk.open(this.latest(sheet))) }, title);
    const when = make("small", {}, `${isOpen ? "Open now · " : ""}${WHEN.format(sheet.edited)}`);
    const remove = make("button", { ariaLabel: `Delete ${title}`, onclick: () => this.delete(sheet) }, "Delete");
    const versions = make("ol", {}, ...sheet.versions.map((version, index) => this.version(sheet, version, sheet.versions[index - 1] ?? sheet)));
    const preview = make("code", { className: "preview" }, short(sheet.state.text.trim().split("\n").slice(1).join("  "), LINE_LETTERS));
    const history = make("details", { hidden: sheet.versions.length === 0 }, make("summary", {}, `Earlier versions (${sheet.versions.length})`), versions);
    return make("li", { ariaCurrent: String(isOpen) }, make("div", { className: "bar" }, name, when, remove), preview, history);
  }

  /** Going back is an edit like any other, so the text that it replaces becomes a version. */
  private version(sheet: Sheet, { edited, state }: Version, next: Version): HTMLElement {
    const onclick = this.closing(() => {
      this.desk.open(this.latest(sheet));
      this.change(state);
    });
    const heading = make("div", { className: "bar" }, make("small", {}, WHEN.format(edited)), make("button", { onclick }, "Go back to this"));
    return make("li", {}, heading, ...differences(state, next.state));
  }

  private deletedItem(sheet: Sheet): HTMLElement {
    const title = titleOf(sheet.state.text);
    const undo = make("button", { ariaLabel: `Undo deleting ${title}`, onclick: () => this.restore(sheet) }, "Undo");
    const remove = make("button", { ariaLabel: `Delete for good: ${title}`, onclick: () => this.remove(sheet) }, "Delete for good");
    return make("li", { className: "bar" }, make("span", {}, title), undo, remove);
  }

  private delete(sheet: Sheet): void {
    writeSheet({ ...this.latest(sheet), deleted: Date.now() });
    if (sheet.id === this.desk.id) this.desk.visit("blank", BLANK);
    this.list();
    byId("deleted").querySelector("button")?.focus();
  }

  private restore(sheet: Sheet): void {
    writeSheet({ ...this.latest(sheet), deleted: undefined });
    this.list();
    byId("new-sheet").focus();
  }

  private remove(sheet: Sheet): void {
    if (!confirm(`Delete "${titleOf(sheet.state.text)}" and its earlier versions for good?`)) return;
    if (this.latest(sheet).deleted) removeSheet(sheet.id);
    this.list();
    byId("new-sheet").focus();
  }
}

// What is open in this tab, and where its changes go.
//
// A link or an example is a visitor. It becomes one of the user's sheets when they change its text, or save it. So
// nothing that is opened replaces their work, and nothing that they type goes unsaved.

import { byId, reason } from "../dom";
import { say } from "../message";
import type { State } from "../state";
import { fromFragment, toFragment } from "./link";
import { adoptDraft, allSheets, areAllSaved, isSaved, newId, readSheet, type Sheet, writeSheet } from "./store";
import { titleOf } from "./title";
import { versionsAfter, workOf } from "./versions";

/** After a pause this long, the next edit leaves a version behind. */
const PAUSE_MS = 60_000;

const VISITORS = { link: "From a link", example: "Example", blank: "Saved once you type" };
export type Visitor = keyof typeof VISITORS;

export class Desk {
  /** The open sheet's id. A visitor has none. */
  id: string | undefined;
  private visitor: Visitor = "example";
  private lastEdit = 0;

  /** `state` is what a first visit shows, and `onOpen` hears whenever something else is opened. */
  constructor(public state: State, private readonly onOpen: () => void) {
    adoptDraft();
    byId("keep").onclick = (): void => this.add(this.state);
    onpopstate = (): Promise<void> => this.openAddress();
    onstorage = (): void => this.showName();
    onbeforeunload = (event): void => {
      if (!areAllSaved()) event.preventDefault();
    };
  }

  /** Opens the link in the address; or else the sheet that this tab had, or the latest. */
  async openAddress(): Promise<void> {
    if (location.hash.length < 2) return this.openOwn();
    try {
      this.visit("link", await fromFragment(location.hash));
    } catch (error) {
      this.openOwn();
      say(`This link cannot be opened: ${reason(error)}.`);
    }
  }

  private openOwn(): void {
    const sheet = readSheet(String(history.state)) ?? allSheets()[0];
    if (sheet) this.open(sheet);
    else this.visit("example", this.state);
  }

  open({ id, state }: Sheet): void {
    this.show(id, state);
  }

  visit(visitor: Visitor, state: State): void {
    this.visitor = visitor;
    this.show(undefined, state);
  }

  /** Opens this as a new sheet. */
  add(state: State): void {
    const sheet = { id: newId(), edited: Date.now(), state, versions: [] };
    writeSheet(sheet);
    this.open(sheet);
  }

  private show(id: string | undefined, state: State): void {
    say("");
    this.state = state;
    this.lastEdit = 0;
    this.moveTo(id);
    this.showName();
    this.onOpen();
  }

  private isLink(): boolean {
    return this.id === undefined && this.visitor === "link";
  }

  /** The tab's history entry holds the id, so that each tab comes back to its own sheet. */
  private moveTo(id: string | undefined): void {
    this.id = id;
    if (!this.isLink()) history.replaceState(id, "", location.pathname + location.search);
  }

  /** The open sheet, unless another tab has changed or deleted it. */
  private asStored(): Sheet | undefined {
    const stored = this.id === undefined ? undefined : readSheet(this.id);
    return stored && workOf(stored.state) === workOf(this.state) ? stored : undefined;
  }

  change(next: State): void {
    const before = this.state;
    const ours = this.asStored();
    this.state = next;
    if (workOf(next) !== workOf(before)) {
      if (this.id !== undefined && !ours) say("Another tab has changed this sheet, so your changes here are saved as a second one.");
      this.saveEdit(ours ?? { id: newId(), edited: Date.now(), state: before, versions: [] });
    } else if (ours) {
      writeSheet({ ...ours, state: next });
    } else if (this.isLink()) {
      void toFragment(next).then((fragment) => this.state === next && history.replaceState(null, "", fragment));
    }
    this.showName();
  }

  private saveEdit({ id, versions, ...before }: Sheet): void {
    const edited = Date.now();
    const isFreshStart = edited - this.lastEdit > PAUSE_MS;
    this.lastEdit = edited;
    writeSheet({ id, edited, state: this.state, versions: versionsAfter(versions, { before, after: this.state, isFreshStart }) });
    if (id !== this.id) this.moveTo(id);
  }

  private showName(): void {
    const title = titleOf(this.state.text);
    byId("sheet-name").textContent = title;
    if (this.id !== undefined || this.isLink()) document.title = `${title} · oddly`;
    else document.title = "oddly: exact dice odds";
    byId("keep").hidden = this.id !== undefined || this.visitor === "blank";
    if (this.id === undefined) {
      byId("saved").textContent = VISITORS[this.visitor];
    } else if (!this.asStored()) {
      byId("saved").textContent = "Changed in another tab";
    } else if (isSaved(this.id)) {
      byId("saved").textContent = "Saved";
    } else {
      byId("saved").textContent = "Not saved";
      say("This browser is full, or is not keeping your work. Under My sheets, save it to a file or delete old sheets.");
    }
  }
}

// The editor, and the list of errors and notes under it.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";

import { byId, make, sentence } from "../dom";
import type { Language, Remark, Solved } from "../engine/protocol";
import { completion } from "./complete";
import { colours, LANGUAGES } from "./highlight";

type Severity = "error" | "info";

/** What a button says. The rewrite of `[` as `output [` reads "Add output". */
function labelOf(rewrite: string, replaced: string): (Node | string)[] {
  if (!rewrite.trim()) return ["Remove it"];
  const firstWord = /^[a-z]+/.exec(rewrite)?.[0] ?? "";
  const addsWord = firstWord !== "" && rewrite === `${firstWord} ${replaced}`;
  return addsWord ? ["Add ", make("code", {}, firstWord)] : ["Use ", make("code", {}, rewrite.trim())];
}

export class Editor {
  private readonly painter = new Compartment();
  /** What the engine last took the text for. */
  language: Language = "rolls";
  private readonly view: EditorView;
  private readonly extensions: Extension;

  constructor(onEdit: (text: string, isTyped: boolean) => void, private readonly onLine: (line: number) => void) {
    this.extensions = [
      lineNumbers(),
      history(),
      bracketMatching(),
      completion(() => this.language),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      placeholder("Type a roll, such as 2d6+3"),
      colours,
      this.painter.of(LANGUAGES.rolls),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Rolls or an AnyDice program", tabindex: "0" }),
      EditorView.updateListener.of((update) => {
        onLine(update.state.doc.lineAt(update.state.selection.main.head).number);
        if (!update.docChanged) return;
        // The places of the remarks on show are out of date until the next answer.
        for (const button of byId("remarks").querySelectorAll("button")) button.disabled = true;
        const isTyped = update.transactions.some((edit) => edit.isUserEvent("input") || edit.isUserEvent("delete"));
        onEdit(update.state.doc.toString(), isTyped);
      }),
    ];
    this.view = new EditorView({ parent: byId("editor"), extensions: this.extensions });
  }

  /** Shows another sheet. Undo does not go back beyond this, and `onEdit` is not told. */
  load(text: string): void {
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions }));
    this.onLine(1);
    byId("remarks").replaceChildren();
  }

  setText(text: string): void {
    if (text !== this.view.state.doc.toString()) this.replace(0, this.view.state.doc.length, text);
  }

  replace(from: number, to: number, insert: string): void {
    this.view.dispatch({ changes: { from, to, insert } });
  }

  /** Adds whole lines at the end, and puts the cursor after them. */
  append(lines: string): void {
    const { doc } = this.view.state;
    const insert = doc.line(doc.lines).text.trim() === "" ? lines : `\n${lines}`;
    this.view.dispatch({ changes: { from: doc.length, insert }, selection: { anchor: doc.length + insert.length }, scrollIntoView: true });
  }

  clearRemarks(): void {
    this.view.dispatch(setDiagnostics(this.view.state, []));
    byId("remarks").replaceChildren();
  }

  show({ language, notes, errors }: Solved): void {
    const remarks = errors.length > 0 ? errors : notes;
    const severity = errors.length > 0 ? "error" : "info";
    const marks = remarks.flatMap((remark): Diagnostic[] => {
      const { from, to, message, hint } = remark;
      if (from == null || to == null) return [];
      const actions = (remark.rewrites ?? []).map((rewrite) => ({
        name: rewrite.trim() || "Remove",
        apply: (_: EditorView, start: number, end: number): void => this.replace(start, end, rewrite),
      }));
      return [{ from, to, severity, actions, message: sentence(hint ? `${message}\n${hint}` : message) }];
    });
    this.view.dispatch(setDiagnostics(this.view.state, marks));
    this.language = language;
    if (this.painter.get(this.view.state) !== LANGUAGES[language]) {
      this.view.dispatch({ effects: this.painter.reconfigure(LANGUAGES[language]) });
    }
    byId("remarks").replaceChildren(...remarks.map((remark) => this.item(remark, severity)));
  }

  /** A remark in the list under the editor, with a button for each rewrite. */
  private item({ from, to, message, hint, rewrites = [], calls = [] }: Remark, severity: Severity): HTMLElement {
    const line = from == null ? "" : `, line ${this.view.state.doc.lineAt(from).number}`;
    const title = make("strong", {}, `${severity === "error" ? "Error" : "Note"}${line}: `);
    const details = [...(hint ? [hint] : []), ...calls.map(({ call }) => `in ${call}`)];
    const paragraphs = details.map((text) => make("p", {}, sentence(text)));
    const buttons = from == null || to == null ? [] : rewrites.map((rewrite) => this.button(from, to, rewrite));
    return make("li", { className: severity }, title, sentence(message), ...paragraphs, make("div", {}, ...buttons));
  }

  private button(from: number, to: number, rewrite: string): HTMLElement {
    const onclick = (): void => {
      this.replace(from, to, rewrite);
      this.view.focus();
    };
    return make("button", { onclick }, ...labelOf(rewrite, this.view.state.sliceDoc(from, to)));
  }
}

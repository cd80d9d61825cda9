// The editor, and the list of errors and notes under it.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";

import { byId, make } from "./dom";
import { colours, LANGUAGES } from "./highlight";
import type { Remark, Solved } from "./protocol";

function sentence(text: string): string {
  return text.replaceAll("`", "");
}

export class Editor {
  private readonly language = new Compartment();
  private readonly view: EditorView;

  constructor(onEdit: (text: string) => void) {
    this.view = new EditorView({
      parent: byId("editor"),
      extensions: [
        lineNumbers(),
        history(),
        bracketMatching(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        placeholder("Type a roll, such as 2d6+3"),
        colours,
        this.language.of(LANGUAGES.rolls),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Rolls or an AnyDice program", tabindex: "0" }),
        EditorView.updateListener.of((update) => {
          if (!update.docChanged) return;
          // The places of the remarks on show are out of date until the next answer.
          for (const button of byId("remarks").querySelectorAll("button")) button.disabled = true;
          onEdit(update.state.doc.toString());
        }),
      ],
    });
  }

  setText(text: string): void {
    if (text !== this.view.state.doc.toString()) this.replace(0, this.view.state.doc.length, text);
  }

  private replace(from: number, to: number, insert: string): void {
    this.view.dispatch({ changes: { from, to, insert } });
  }

  show({ language, notes, error }: Solved): void {
    const remarks = error ? [error] : notes;
    const severity = error ? "error" : "info";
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
    if (this.language.get(this.view.state) !== LANGUAGES[language]) {
      this.view.dispatch({ effects: this.language.reconfigure(LANGUAGES[language]) });
    }
    byId("remarks").replaceChildren(...remarks.map((remark) => this.item(remark, severity)));
  }

  private item({ from, to, message, hint, rewrites = [], calls = [] }: Remark, className: string): HTMLElement {
    const line = from == null ? "" : `, line ${this.view.state.doc.lineAt(from).number}`;
    const details = [hint, ...calls.map(({ call }) => `in ${call}`)].flatMap((text) => (text ? [make("p", {}, sentence(text))] : []));
    const fix = (rewrite: string): HTMLElement[] => {
      if (from == null || to == null) return [];
      const onclick = (): void => {
        this.replace(from, to, rewrite);
        this.view.focus();
      };
      return [make("button", { onclick }, ...(rewrite.trim() ? ["Use ", make("code", {}, rewrite.trim())] : ["Remove it"]))];
    };
    const title = make("strong", {}, `${className === "error" ? "Error" : "Note"}${line}: `);
    return make("li", { className }, title, sentence(message), ...details, make("div", {}, ...rewrites.flatMap(fix)));
  }
}

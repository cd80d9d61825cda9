// A control for each `set`: a stepper for `set ac = 15` or `set rate = 30%`, and a menu for named values.

import { byId, make } from "../dom";
import type { State } from "../state";
import { type Control, controlsOf, labelOf } from "./settings";

const NUMBER = /^-?\d{1,15}(\.\d{1,6})?$/;

interface Actions {
  /** Edits the text. */
  replace(from: number, to: number, value: string): void;
  /** Fills the Sweep box, which overrules a `set`. */
  sweep(sweep: string): void;
}

const nameIn = (part: string): string => part.split("=")[0]?.trim() ?? "";

/** A step changes the last digit: 1.5 goes to 1.6. */
function stepped(number: string, steps: number): string {
  const decimals = number.split(".")[1]?.length ?? 0;
  return ((Math.round(Number(number) * 10 ** decimals) + steps) / 10 ** decimals).toFixed(decimals);
}

export class Steppers {
  private controls: Control[] = [];
  private boxes: (HTMLInputElement | HTMLSelectElement)[] = [];
  /** The parts of the Sweep box. */
  private swept: string[] = [];

  constructor(private readonly actions: Actions) {}

  /** The controls stay while only their values change, so that the one in use keeps the focus. */
  show({ text, sweep }: State): void {
    const shape = (): string => JSON.stringify(this.controls.map((control) => [control.name, control.kind === "number" ? control.unit : control.options]));
    const before = shape();
    this.swept = sweep.split(";").filter((part) => part.trim() !== "");
    this.controls = controlsOf(text).filter((control) => this.valueOf(control) !== undefined);
    if (shape() !== before) {
      this.boxes = [];
      byId("steppers").replaceChildren(...this.controls.map((control, index) => this.element(control, index)));
    }
    this.fillBoxes();
  }

  /** Nothing if the Sweep box overrules the control. */
  private valueOf(control: Control): string | undefined {
    const swept = this.swept.find((part) => nameIn(part) === control.name)?.replace(/^[^=]*=/, "").trim();
    if (control.kind === "pick") return swept === undefined ? "" : control.options.find((option) => option === swept);
    if (swept !== undefined) return undefined;
    // A box for numbers takes no plus sign.
    return control.kind === "number" ? control.number.replace("+", "") : control.values[0];
  }

  private fillBoxes(): void {
    for (const [index, control] of this.controls.entries()) {
      const box = this.boxes[index];
      const value = this.valueOf(control) ?? "";
      if (box && box.value !== value) box.value = value;
    }
  }

  private set(index: number, value: string): void {
    const control = this.controls[index];
    if (control?.kind === "pick") {
      const others = this.swept.filter((part) => nameIn(part) !== control.name).map((part) => part.trim());
      this.actions.sweep([...others, ...(value ? [`${control.name}=${value}`] : [])].join("; "));
    } else if (control) {
      const old = control.kind === "number" ? control.number : (control.values[0] ?? "");
      this.actions.replace(control.from, control.from + old.length, value);
    }
  }

  private element(control: Control, index: number): HTMLElement {
    const parts = control.kind === "number" ? this.stepper(control.name, control.unit, index) : [this.menu(control, index)];
    return make("div", { className: "stepper" }, make("code", {}, control.name), ...parts);
  }

  private menu({ name, kind, options }: Control & { options: string[] }, index: number): HTMLElement {
    const all = kind === "pick" ? [make("option", { value: "" }, "all")] : [];
    const menu = make("select", { ariaLabel: name }, ...all, ...options.map((value) => make("option", { value }, labelOf(value))));
    menu.onchange = (): void => this.set(index, menu.value);
    this.boxes.push(menu);
    return menu;
  }

  private stepper(name: string, unit: string, index: number): (HTMLElement | string)[] {
    const box = make("input", { type: "number", step: "any", ariaLabel: name });
    const set = (value: string): void => void (NUMBER.test(value) && this.set(index, value));
    const button = (sign: string, verb: string, steps: number): HTMLElement =>
      make("button", { ariaLabel: `${verb} ${name}`, onclick: (): void => set(stepped(box.value, steps)) }, sign);
    box.oninput = (): void => set(box.value);
    box.onblur = (): void => this.fillBoxes();
    box.onfocus = (): void => box.select();
    this.boxes.push(box);
    return [button("−", "Lower", -1), box, unit, button("+", "Raise", 1)];
  }
}

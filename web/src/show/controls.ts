// The menus, boxes and ticks that each set one field of the state.

import { byId } from "../dom";
import type { State } from "../state";

const FIELDS = ["language", "dialect", "sweep", "position", "asked", "total"] as const;
const TICKS = ["fractions", "choices", "simulate", "all"] as const;
const RADIOS = [...byId("results").querySelectorAll<HTMLInputElement>("input[type=radio]")];
/** Only a sheet that makes a choice has a strategy. */
const CHOICE = /\b(best|worst)\s*\(/i;

const control = (id: string): HTMLInputElement => byId<HTMLInputElement>(id);

export function setUpControls(change: (part: Partial<State>) => void): void {
  for (const field of FIELDS) control(field).oninput = (): void => change({ [field]: control(field).value });
  for (const tick of TICKS) control(tick).onchange = (): void => change({ [tick]: control(tick).checked });
  for (const radio of RADIOS) radio.onchange = (): void => change({ [radio.name]: radio.value });
}

export function showControls(state: State): void {
  for (const field of FIELDS) control(field).value = state[field];
  for (const tick of TICKS) control(tick).checked = state[tick];
  for (const radio of RADIOS) radio.checked = state[radio.name as "view" | "arrangement"] === radio.value;
  byId("choices-control").hidden = !state.choices && !CHOICE.test(state.text);
  if (state.all) byId("all-control").hidden = false;
  byId("position-control").hidden = !state.choices;
}

// The controls above the results, such as "At least" and "Fractions".

import { byId } from "./dom";
import type { State } from "./state";

const RADIOS = [...byId("results").querySelectorAll<HTMLInputElement>("input[type=radio]")];

export function setUpControls(change: (part: Partial<State>) => void): void {
  for (const radio of RADIOS) radio.onchange = (): void => change({ [radio.name]: radio.value });
  const fractions = byId<HTMLInputElement>("fractions");
  fractions.onchange = (): void => change({ fractions: fractions.checked });
}

export function showControls(state: State): void {
  for (const radio of RADIOS) radio.checked = state[radio.name as "view" | "arrangement"] === radio.value;
  byId<HTMLInputElement>("fractions").checked = state.fractions;
}

// The examples, to pick one from.

import { byId, make } from "./dom";
import { EXAMPLES } from "./examples";
import { BLANK, type State } from "./state";

/** What a first visit shows. */
export const FIRST_EXAMPLE: State = { ...BLANK, ...Object.values(EXAMPLES)[0] };

export function setUpGallery(onPick: (example: State) => void): void {
  const menu = byId<HTMLSelectElement>("examples");
  menu.append(...Object.keys(EXAMPLES).map((name) => make("option", {}, name)));
  menu.onchange = (): void => {
    if (menu.value) onPick({ ...BLANK, ...EXAMPLES[menu.value] });
    menu.value = "";
  };
}

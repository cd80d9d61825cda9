// The dialog of examples, to pick one from.

import { byId, make, opens } from "../dom";
import { BLANK, type State } from "../state";
import { type Example, EXAMPLES } from "./examples";

export function setUpGallery(onPick: (example: State) => void): void {
  const card = ({ name, shows, ...state }: Example): HTMLElement => {
    const onclick = (): void => {
      byId<HTMLDialogElement>("gallery").close();
      onPick({ ...BLANK, ...state });
    };
    return make("button", { onclick }, make("b", {}, name), " ", make("span", {}, shows));
  };
  for (const [heading, examples] of Object.entries(EXAMPLES)) {
    byId("examples").append(make("h3", {}, heading), make("div", { className: "cards" }, ...examples.map(card)));
  }
  opens("open-gallery", "gallery");
}

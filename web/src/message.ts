// The banner for something that has gone wrong outside the user's text.

import { byId } from "./dom";

export function say(message: string): void {
  Object.assign(byId("message"), { textContent: message, hidden: message === "" });
}

// Ties the parts of the page to one state, which the desk holds and saves.

import { byId } from "./dom";
import { Editor } from "./edit/editor";
import { Steppers } from "./edit/steppers";
import type { Language, Solved } from "./engine/protocol";
import { FIRST_EXAMPLE } from "./help/examples";
import { setUpGallery } from "./help/gallery";
import { Lesson } from "./help/lesson";
import { setUpSyntax } from "./help/syntax";
import { Desk } from "./keep/desk";
import { toFragment } from "./keep/link";
import { keepOffline } from "./keep/offline";
import { Shelf } from "./keep/shelf";
import { say } from "./message";
import { setUpControls, showControls } from "./show/controls";
import { Results } from "./show/results";
import { Rolling } from "./show/rolling";
import { BLANK, type State } from "./state";

/** Typing is answered after this pause, and a click at once. */
const TYPING_PAUSE_MS = 90;
/** How long the button says that the link was copied. */
const COPIED_MS = 1500;

const results = new Results(showSolved, () => editor.clearRemarks());
const editor = new Editor(
  (text, isTyped) => text !== desk.state.text && change({ text }, isTyped ? TYPING_PAUSE_MS : 0),
  (line) => results.glance.follow(line),
);
const steppers = new Steppers({ replace: (from, to, value) => editor.replace(from, to, value), sweep: (sweep) => change({ sweep }, 0) });
const rolling = new Rolling();
const desk = new Desk(FIRST_EXAMPLE, {
  onOpen(): void {
    editor.load(desk.state.text);
    results.reset();
    show(0);
  },
  onSettings: (): void => show(0),
});

function showSolved(solved: Solved): void {
  editor.show(solved);
  const isProgram = solved.language === "anydice";
  const taken = isProgram ? "AnyDice" : "rolls";
  byId("language").firstElementChild?.replaceChildren(desk.state.language === "auto" ? `Auto: ${taken}` : "Auto");
  byId("dialect-control").hidden = isProgram;
  byId("roll").hidden = isProgram;
}

function show(pauseMs: number): void {
  const { state } = desk;
  editor.setText(state.text);
  showControls(state);
  steppers.show(state);
  rolling.update(state);
  results.update(state, pauseMs);
}

function change(part: Partial<State>, pauseMs = "sweep" in part ? TYPING_PAUSE_MS : 0): void {
  desk.change({ ...desk.state, ...part });
  show(pauseMs);
}

/** An example in the other language cannot join the text, so it opens by itself. */
function insert(text: string, language: Language): void {
  if (language === editor.language || desk.state.text.trim() === "") editor.append(text);
  else desk.visit("example", { ...BLANK, text });
}

/** WebKit writes to the clipboard only during the click itself, so it is given the promise of a link. */
async function share(): Promise<void> {
  const link = toFragment(desk.state).then((fragment) => location.origin + location.pathname + fragment);
  try {
    const content = link.then((text) => new Blob([text], { type: "text/plain" }));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": content })]);
    byId("share").textContent = "Copied";
    setTimeout(() => (byId("share").textContent = "Copy link"), COPIED_MS);
  } catch {
    say(`Copy this link: ${await link}`);
  }
}

setUpControls(change);
setUpGallery((example) => desk.visit("example", example));
new Shelf(desk, change);
new Lesson();
setUpSyntax(insert);
byId("share").onclick = share;
void desk.openAddress();
keepOffline();

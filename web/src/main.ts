// Ties the controls to one state, which lives in the draft or, when it came from a link, in the address.

import { setUpControls, showControls } from "./controls";
import { byId, reason } from "./dom";
import { loadDraft, saveDraft } from "./draft";
import { Editor } from "./editor";
import { FIRST_EXAMPLE, setUpGallery } from "./gallery";
import { setUpLesson } from "./lesson";
import { fromFragment, toFragment } from "./link";
import { say } from "./message";
import { Results } from "./results";
import { BLANK, type State } from "./state";

const TYPING_PAUSE_MS = 90;
/** How long the button says that the link was copied. */
const COPIED_MS = 1500;
const FIELDS = ["language", "dialect", "sweep"] as const;

let state = BLANK;
let fromLink = false;
let pause = 0;

const editor = new Editor((text) => text !== state.text && change({ text }));
const results = new Results((solved, of) => {
  if (of.text !== state.text) return;
  editor.show(solved);
  const taken = solved.language === "anydice" ? "AnyDice" : "rolls";
  byId("language").firstElementChild?.replaceChildren(state.language === "auto" ? `Auto: ${taken}` : "Auto");
  byId("dialect-control").hidden = solved.language === "anydice";
});

function show(next: State): void {
  // The editor has one kind of line end, and the engine's places must be the editor's.
  state = { ...next, text: next.text.replace(/\r\n?/g, "\n") };
  editor.setText(state.text);
  for (const field of FIELDS) byId<HTMLInputElement>(field).value = state[field];
  showControls(state);
  byId("shared").hidden = !fromLink;
  clearTimeout(pause);
  pause = setTimeout(() => {
    void results.update(state);
    if (fromLink) void toFragment(state).then((fragment) => fromLink && history.replaceState(null, "", fragment));
  }, TYPING_PAUSE_MS);
}

function change(part: Partial<State>): void {
  show({ ...state, ...part });
  say(fromLink || saveDraft(state) ? "" : "This browser is not keeping your draft. Copy the link to keep your work.");
}

function leaveLink(): void {
  fromLink = false;
  history.replaceState(null, "", location.pathname + location.search);
}

function showDraft(): void {
  leaveLink();
  show(loadDraft() ?? FIRST_EXAMPLE);
}

async function open(): Promise<void> {
  say("");
  if (location.hash.length < 2) return showDraft();
  try {
    const linked = await fromFragment(location.hash);
    fromLink = true;
    show(linked);
  } catch (error) {
    showDraft();
    say(`This link cannot be opened: ${reason(error)}.`);
  }
}

async function share(): Promise<void> {
  const link = location.origin + location.pathname + (await toFragment(state));
  try {
    await navigator.clipboard.writeText(link);
    byId("share").textContent = "Copied";
    setTimeout(() => (byId("share").textContent = "Copy link"), COPIED_MS);
  } catch {
    say(`Copy this link: ${link}`);
  }
}

for (const field of FIELDS) byId(field).oninput = (): void => change({ [field]: byId<HTMLInputElement>(field).value });
setUpControls(change);
setUpGallery(change);
byId("share").onclick = share;
byId("to-draft").onclick = showDraft;
byId("keep").onclick = (): void => {
  leaveLink();
  change({});
};
byId("open-syntax").onclick = (): void => byId<HTMLDialogElement>("syntax").showModal();
setUpLesson();
onhashchange = open;
void open();
// Without a service worker, the page still works offline for as long as it stays open.
if ("serviceWorker" in navigator) navigator.serviceWorker.register("offline.js").catch(() => undefined);

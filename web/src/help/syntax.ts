// The Syntax panel under the editor. Each entry is a whole example, which a tap inserts.

import { byId, make } from "../dom";
import { NOTATION } from "../edit/words";
import type { Language } from "../engine/protocol";

/** An example, and what it shows. */
type Entry = [example: string, meaning: string];

const PROGRAMS = "AnyDice programs";

/** The forms that are no words. The engine's table of words adds to each topic. */
const FORMS: Record<string, Entry[]> = {
  Dice: [
    ["2d6 + 3", "Dice and sums. There are d% and dF too."],
    ["d{0: 5, 1, 2}", "Your own faces: five 0s, a 1 and a 2."],
    ["(d4)d6", "A rolled number of dice."],
    ["4d6kh3", "Keep the highest. Also kl, and dh and dl to drop."],
    ["2d6ro1", "Reroll once. With rr, always."],
    ["3d6!", "Explode. !! compounds, and !p penetrates."],
    ["8d10cs>=8f1", "Successes less failures."],
    ["2d6min2", "A bound for each die. Also max."],
    ["{d8!, d6!}kh1", "The best of a group."],
    ["1d20+5[dex]", "A note in brackets, as in a chat."],
  ],
  Questions: [
    ["d20 + 5 >= 15", "A chance of yes. Also == != < > <=."],
    ['if d6 > 2 then "hit" else "miss"', "Named results."],
    ["{hits: d4, ones: d2}", "A record, with two results at once."],
  ],
  Numbers: [
    ["2 * d6 / 3", "Arithmetic keeps fractions. Also % and ^."],
    ["8d6 // 2", "Divide, and round down."],
  ],
  Sheets: [["Axe: d12 + 3 # two-handed", "A label, and a comment."]],
  "Pools and cards": [["let p = 6d6; count(p >= 5) - count(p == 1)", "A pool, to ask several things about."]],
  "Whole games": [["def blows(hp) =\n  if hp <= 0 then 0 else 1 + blows(hp - d6)\nblows(20)", "A game is played to its end."]],
  "Tables and lists": [],
  Studies: [["set dc = 1..20\nfind chance(d20 >= dc) near 65%", "The rows of a sweep that come nearest."]],
  [PROGRAMS]: [
    ['output 3d6 named "three dice" \\ a comment \\', "Show a roll."],
    ["X: 2d6\noutput X + 1", "A variable."],
    ["output d{1..4, 6}", "A sequence, here as a die."],
    ["output 1@3d6", "The die of a rank, the highest first."],
    ["output #(3d6)", "The size of a pool or a sequence."],
    ["output [highest 3 of 4d6]", "Also lowest and middle."],
    ['set "explode depth" to 5\noutput [explode d6]', "Explode, as far as a setting says."],
    ["output [count 6 in 3d6]", "Also contains, sort, reverse, absolute and maximum of."],
    ["loop N over {1..3} { output Nd6 }", "Repeat."],
    ["function: hit R:n {\n  if R > 10 { result: d8 } else { result: 0 }\n}\noutput [hit d20]", "A function runs for each roll."],
  ],
};

function entriesOf(topic: string): Entry[] {
  const words = NOTATION.filter((word) => word.topic === topic);
  return [...(FORMS[topic] ?? []), ...words.map(({ example, signature, meaning }): Entry => [example, `${signature}: ${meaning}`])];
}

function setOpen(isOpen: boolean): void {
  byId("syntax").hidden = !isOpen;
  byId("open-syntax").ariaExpanded = String(isOpen);
  if (isOpen) byId("forms").focus();
}

export function setUpSyntax(insert: (example: string, language: Language) => void): void {
  for (const topic of Object.keys(FORMS)) {
    const button = ([example, meaning]: Entry): HTMLElement => {
      const onclick = (): void => insert(example, topic === PROGRAMS ? "anydice" : "rolls");
      return make("button", { onclick }, make("code", {}, example), " ", make("span", {}, meaning));
    };
    byId("forms").append(make("h3", {}, topic), ...entriesOf(topic).map(button));
  }
  const close = (): void => {
    setOpen(false);
    byId("open-syntax").focus({ preventScroll: true });
  };
  byId("open-syntax").onclick = (): void => setOpen(Boolean(byId("syntax").hidden));
  byId("close-syntax").onclick = close;
  byId("syntax").onkeydown = ({ key }): void => void (key === "Escape" && close());
}

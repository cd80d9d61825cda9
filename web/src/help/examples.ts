// The gallery's sheets. Those that are files in `examples` are the recipes of the manual too.

import { BLANK, type State } from "../state";

export interface Example extends Partial<State> {
  name: string;
  /** What it shows, in a line. */
  shows: string;
}

const FILES = import.meta.glob<string>("../../../examples/*.oddly", { query: "?raw", import: "default", eager: true });

function file(name: string): string {
  const text = FILES[`../../../examples/${name}.oddly`];
  if (text === undefined) throw new Error(`there is no example ${name}`);
  return text.trimEnd();
}

function lines(...each: string[]): string {
  return each.join("\n");
}

/** What a first visit shows. */
export const FIRST_EXAMPLE: State = { ...BLANK, text: lines("# Ability scores", "# Compare to get a chance:", "4d6kh3 >= 15", "4d6kh3", "3d6") };

const GAMES: Example[] = [
  { name: "Pig: when to stop", shows: "Best play, and its strategy as two rules", text: file("push-your-luck"), choices: true },
  { name: "Yahtzee", shows: "Three throws, keeping the best dice each time", text: file("yahtzee"), choices: true },
  { name: "Yahtzee: a card", shows: "Seven boxes, filled as well as can be", text: file("yahtzee-card") },
  { name: "Can't Stop", shows: "The most steps in a turn", text: file("cant-stop") },
  { name: "Farkle: a turn", shows: "What to set aside, and when to stop", text: file("farkle-turn") },
  { name: "Risk: a whole battle", shows: "Round after round, to the last army", text: file("risk-battle") },
  { name: "D&D: death saves", shows: "Stable, dead or back up", text: file("death-saves") },
  { name: "A duel", shows: "Who wins, for each pair of hit points", text: file("duel") },
  { name: "Craps", shows: "A game with no last roll, as an exact fraction", text: file("craps"), fractions: true },
  { name: "Wargames: wasted damage", shows: "Models slain when damage does not spill over", text: file("no-spill"), arrangement: "summary" },
];

const DESIGNS: Example[] = [
  { name: "D&D: ability scores", shows: "Three ways to roll, side by side", text: lines("# Ability scores", "4d6kh3", "3d6", "2d6+6") },
  {
    name: "D&D: one attack",
    shows: "Step the armour and the bonus, and watch",
    text: lines(
      "# One attack with a longsword",
      "set ac = 15",
      "set bonus = 5",
      "",
      "def damage(r) =",
      "  if r == 20 then 2d8 + 3",
      "  else if r > 1 and r + bonus >= ac then d8 + 3",
      "  else 0",
      "",
      "Plain: damage(d20)",
      "Advantage: damage(2d20kh1)",
    ),
    view: "at-least",
  },
  { name: "D&D: three builds", shows: "Mean damage against every armour class", text: file("dnd-attack"), arrangement: "summary" },
  { name: "D&D: will it hit?", shows: "Two sweeps make a heat map", text: lines("# Will it hit?", "set bonus = 2..11", "set ac = 12..20", "", "# A 20 always hits, and a 1 always misses.", "With advantage: let r = 2d20kh1;", "  r == 20 or (r > 1 and r + bonus >= ac)") },
  { name: "D&D: rounds to kill", shows: "How long a foe lasts", text: file("time-to-kill"), view: "at-most" },
  { name: "Savage Worlds", shows: "Exploding trait and wild dice", text: file("savage-worlds") },
  { name: "Blades in the Dark", shows: "Named results for each size of pool", text: file("blades-in-the-dark"), arrangement: "summary" },
  { name: "A million dice", shows: "Any size, at once", text: "1000000d6" },
];

const POOLS: Example[] = [
  { name: "Shadowrun", shows: "Hits and ones from the same roll, as a grid", text: lines("# Shadowrun: hits and ones together", "set dice = 6", "", "Test: let p = (dice)d6;", "  {hits: count(p >= 5), ones: count(p == 1)}") },
  { name: "Symbol dice", shows: "Faces with two kinds of symbol", text: file("symbol-dice") },
  { name: "World of Darkness", shows: "Successes, and ones that cancel them", text: file("world-of-darkness"), arrangement: "summary" },
  { name: "Magic: an opening hand", shows: "Cards, drawn without putting back", text: file("mulligan") },
  { name: "Poker", shows: "Every hand of seven cards, with suits", text: file("poker") },
  { name: "Farkle", shows: "Sets and singles in one throw", text: file("farkle") },
  { name: "Cortex", shows: "A mixed pool, and what is left of it", text: file("cortex") },
];

const STUDIES: Example[] = [
  { name: "Class balance", shows: "One class over another, and a check at every level", text: file("class-balance") },
  { name: "Magic: the fewest lands", shows: "Find the number that is just enough", text: file("fewest-lands") },
  { name: "A pity timer", shows: "The pulls for a prize, as its chance rises", text: file("pity-timer") },
  { name: "A treasure table", shows: "A d100 table that can roll on itself", text: file("treasure-table") },
  { name: "The squares of a board", shows: "Where a token stands in the long run", text: file("board-squares") },
];

const PROGRAMS: Example[] = [
  { name: "A loop", shows: "Paste a program, and it runs as it is", text: '\\ The best three of more and more dice \\\nloop N over {3..6} {\n  output [highest 3 of Nd6] named "best 3 of [N]"\n}' },
  {
    name: "Botches with 60 dice",
    shows: "A function of a pool too large to list",
    text: lines("\\ Successes less botches, with 60 dice \\", "function: net ROLL:s {", "  result: [highest of -1 and (ROLL >= 8) - (ROLL = 1)]", "}", 'output [net 60d10] named "net successes"'),
  },
];

export const EXAMPLES: Record<string, Example[]> = {
  "Whole games, played to the end": GAMES,
  "Rolls and designs": DESIGNS,
  "Pools and cards": POOLS,
  "Studies of a design": STUDIES,
  "AnyDice programs": PROGRAMS,
};

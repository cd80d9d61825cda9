import type { State } from "./state";

function lines(...each: string[]): string {
  return each.join("\n");
}

export const EXAMPLES: Record<string, Partial<State>> = {
  "D&D: ability scores": { text: "# Ability scores\n# One roll a line. Try changing them.\n4d6kh3\n3d6\n2d6+6" },
  "D&D: advantage": { text: "d20\n2d20kh1\n2d20kl1", view: "at-least" },
  "D&D: damage against armour": {
    text: lines(
      "# What is advantage worth?",
      "set ac = 10..22",
      "",
      "def damage(r) =",
      "  if r == 20 then 4d6+4",
      "  else if r > 1 and r+7 >= ac then 2d6+4",
      "  else 0",
      "",
      "Plain: damage(d20)",
      "Advantage: damage(2d20kh1)",
    ),
    arrangement: "summary",
  },
  "D&D: rounds to kill": { text: "# 60 hit points, armour class 15\nrounds(repeat(2, (d20+7 >= 15) * (2d6+4)), 60)" },
  "Savage Worlds: trait and wild die": {
    text: "{d(trait)!, d6!}kh1 >= 4",
    sweep: "trait=4,6,8,10,12",
    arrangement: "summary",
  },
  "Blades in the Dark": {
    text: lines(
      "set n = 1..6",
      "",
      "Action: let p = (n)d6;",
      '  if count(p == 6) >= 2 then "critical"',
      '  else if highest(p) == 6 then "success"',
      '  else if highest(p) >= 4 then "partial"',
      '  else "failure"',
    ),
    arrangement: "summary",
  },
  "World of Darkness": { text: "(n)d10!cs>=8", sweep: "n=3,6,9", view: "at-least" },
  "Shadowrun: hits and ones together": { text: "Test: let p = 6d6; {hits: count(p >= 5), ones: count(p == 1)}" },
  "Fate against 2d6": { text: "4dF+2 vs 2d6-5" },
  "A thousand dice": { text: "1000d6" },
  "AnyDice: a loop": { text: 'loop N over {3..6} {\n  output [highest 3 of Nd6] named "best 3 of [N]"\n}' },
  "AnyDice: botches with 60 dice": {
    text:
      "function: net ROLL:s {\n  result: [highest of -1 and (ROLL >= 8) - (ROLL = 1)]\n}\n" +
      'output [net 60d10] named "net successes"',
  },
};

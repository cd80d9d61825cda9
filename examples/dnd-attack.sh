#!/bin/sh
# D&D: a greatsword at +7 to hit, for 2d6+4. A 20 doubles the dice, and a 1 always misses.
set -e
damage='if r == 20 then 4d6+4 else if r > 1 and r+7 >= ac then 2d6+4 else 0'

# Damage in a round of two attacks, against each armour class.
oddly "repeat(2, let r = d20; $damage)" --set ac=10..20 --summary

# One attack with advantage, without, and with disadvantage.
oddly "let r = 2d20kh1; $damage" "let r = d20; $damage" "let r = 2d20kl1; $damage" --set ac=16 --summary

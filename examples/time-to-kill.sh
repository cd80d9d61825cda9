#!/bin/sh
# Rounds to bring down a foe of armour class 15, with one attack a round at +5 for 1d8+3.
set -e
attack='let r = d20; if r == 20 then 2d8+3 else if r+5 >= 15 then 1d8+3 else 0'
oddly "rounds($attack, hp)" --set hp=10,30,60 --summary

# A duel: who needs more rounds? A "win" is the larger number, so the slower side stands first.
oddly "rounds($attack, 40) vs rounds($attack, 30)"

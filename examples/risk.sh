#!/bin/sh
# Risk: the armies that the defender loses, with three dice against two. The defender wins ties.
set -e
oddly 'let a = 3d6; let b = 2d6; (nth(a, 1) > nth(b, 1)) + (nth(a, 2) > nth(b, 2))' --counts

# Against one defending die: the chance that the attacker wins.
oddly '(n)d6kh1 > d6' --set n=1..3

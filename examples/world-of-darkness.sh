#!/bin/sh
# World of Darkness: pools of d10s.
set -e

# Chronicles of Darkness: 8 or more succeeds, and a 10 rolls again.
oddly '(n)d10!cs>=8' --set n=1..8 --at-least 1 --at-least 5

# The classic game at difficulty 6: each 1 cancels a success, and 1s without any success are a botch.
oddly 'let p = (n)d10; let hits = count(p >= 6); let ones = count(p == 1);
  if hits > ones then "success" else if hits == 0 and ones > 0 then "botch" else "failure"' --set n=1..8 --summary

#!/bin/sh
# Blades in the Dark: the best die decides, and two sixes are a critical.
set -e
oddly 'let p = (n)d6;
  if count(p == 6) >= 2 then "critical"
  else if highest(p) == 6 then "success"
  else if highest(p) >= 4 then "partial" else "bad"' --set n=1..5 --summary

# With no dice, roll two and take the worse.
oddly 'let r = 2d6kl1; if r == 6 then "success" else if r >= 4 then "partial" else "bad"'

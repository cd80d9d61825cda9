#!/bin/sh
# Savage Worlds: a trait die and a wild d6 both ace, and the better counts. 4 succeeds, and 8 is a raise.
set -e
oddly '{1d(trait)!, 1d6!}kh1' --set trait=4,6,8,10,12 --at-least 4 --at-least 8

#!/bin/sh
# D&D: ways to roll an ability score.
set -e
oddly 3d6 4d6kh3 4d6rr1kh3 2d6+6 --summary

# The chance of at least one 18 among six scores.
oddly 'repeat(6, 4d6kh3 == 18) >= 1'

//! The best chance of five of a kind in three rolls, as a dynamic program written for that one game.
//!
//! It works back from the last roll: first what each handful of held dice is worth, then each roll's best handful.

mod measure;

use std::collections::HashMap;
use std::hint::black_box;

const DICE: usize = 5;
const SIDES: usize = 6;

/// How many dice show each face.
type Hand = [u8; SIDES];
/// The chance of ending with five of a kind, from each hand.
type Chances = HashMap<Hand, f64>;

fn with_die(mut hand: Hand, face: usize) -> Hand {
    hand[face] += 1;
    hand
}

/// Every hand of no dice, of one die, and so on up to five.
fn hands_by_size() -> Vec<Vec<Hand>> {
    let mut hands = vec![vec![[0; SIDES]]];
    for size in 0..DICE {
        let mut larger: Vec<Hand> =
            hands[size].iter().flat_map(|&hand| (0..SIDES).map(move |face| with_die(hand, face))).collect();
        larger.sort_unstable();
        larger.dedup();
        hands.push(larger);
    }
    hands
}

/// Adds the chance from each smaller hand, to those from five dice. The missing dice are rolled one at a time.
fn roll_the_rest(hands: &[Vec<Hand>], chances: &mut Chances) {
    for &held in hands[..DICE].iter().rev().flatten() {
        let total: f64 = (0..SIDES).map(|face| chances[&with_die(held, face)]).sum();
        chances.insert(held, total / SIDES as f64);
    }
}

/// Gives each hand the chance of its best part, which is all of it or the best part of it less one die.
fn hold_the_best(hands: &[Vec<Hand>], chances: &mut Chances) {
    for &hand in hands.iter().flatten() {
        let mut best = chances[&hand];
        for face in (0..SIDES).filter(|&face| hand[face] > 0) {
            let mut fewer = hand;
            fewer[face] -= 1;
            best = best.max(chances[&fewer]);
        }
        chances.insert(hand, best);
    }
}

fn five_alike(rerolls: usize) -> f64 {
    let hands = hands_by_size();
    let mut chances: Chances =
        hands[DICE].iter().map(|&hand| (hand, f64::from(hand.contains(&(DICE as u8))))).collect();
    roll_the_rest(&hands, &mut chances);
    for _ in 0..rerolls {
        hold_the_best(&hands, &mut chances);
        roll_the_rest(&hands, &mut chances);
    }
    chances[&[0; SIDES]]
}

fn main() {
    println!("chance {}", measure::report(|| five_alike(black_box(2))));
}

//! How far exploding dice are followed.

use crate::error::{Error, Result};

/// The most extra rolls that one die can be followed for.
pub(crate) const MAX_EXPLODE_DEPTH: u32 = 10_000;
/// The default depth leaves less than this chance of cutting any chain short.
const CUT_SHORT: f64 = 1e-9;

/// The chance that a die's first roll explodes, and that each extra roll does.
#[derive(Clone, Copy)]
pub(crate) struct Chain {
    pub first: f64,
    pub again: f64,
}

/// The chance that some chain would go on past this depth, given how many dice can start each.
pub(crate) fn cut_short(chains: &[(Chain, f64)], depth: u32) -> f64 {
    let whole = |(chain, dice): &(Chain, f64)| dice * (-chain.first * chain.again.powi(depth as i32)).ln_1p();
    (-chains.iter().map(whole).sum::<f64>().exp_m1()).abs()
}

/// The default depth.
pub(crate) fn enough_depth(chains: &[(Chain, f64)]) -> Result<u32> {
    (1..=MAX_EXPLODE_DEPTH).find(|depth| cut_short(chains, *depth) < CUT_SHORT).ok_or_else(|| {
        let error =
            Error::limit("depth-limit", format!("these dice often explode more than {MAX_EXPLODE_DEPTH} times"));
        error.with_hint("cut the chains with --explode-depth")
    })
}

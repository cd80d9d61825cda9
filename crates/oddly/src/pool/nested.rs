//! Dice that a sweep can take for one kind. Once it has come down to 6, a d8 that is still unplaced is as good as
//! a d6, so the d6 can join the d8s there. The states then grow with the number of dice kept, not of their sizes.

use super::Kinds;
use crate::distribution::Distribution;

/// A die is held against at most this many larger ones, which keeps a pool of thousands of kinds linear.
const HOSTS: usize = 32;

/// Dice that join a kind when the sweep reaches one of its rows.
#[derive(Clone, Copy)]
pub(super) struct Late {
    pub kind: usize,
    pub row: usize,
    pub dice: u64,
}

/// The row of `host` from which on it is the same as `die`.
fn start_within(host: &Distribution, die: &Distribution) -> Option<usize> {
    let start = host.len().checked_sub(die.len()).filter(|_| host.is_exact() && die.is_exact())?;
    let meter = crate::meter::Meter::default();
    let (host, die) = (host.listed(&meter).ok()?, die.listed(&meter).ok()?);
    let same = |row| host.outcome(start + row) == die.outcome(row) && host.ways(start + row) == die.ways(row);
    (0..die.len()).all(same).then_some(start)
}

/// The kinds that remain, with all their dice; and which of those come late, the latest first.
pub(super) fn merged(mut kinds: Kinds) -> (Kinds, Vec<Late>) {
    crate::paced::sort_short(&mut kinds, |kind| -(kind.0.len() as i64));
    let (mut hosts, mut late) = (Kinds::new(), Vec::new());
    for (die, dice) in kinds {
        let within = |(kind, host): (usize, &(Distribution, u64))| Some((kind, start_within(&host.0, &die)?));
        match hosts.iter().take(HOSTS).enumerate().find_map(within) {
            Some((kind, row)) => {
                hosts[kind].1 += dice;
                late.push(Late { kind, row, dice });
            }
            None => hosts.push((die, dice)),
        }
    }
    crate::paced::sort_short(&mut late, |late| !hosts[late.kind].0.outcome(late.row));
    (hosts, late)
}

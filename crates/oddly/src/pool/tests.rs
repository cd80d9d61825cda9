use proptest::prelude::*;

use super::*;
use crate::distribution::{Stored, Table, Tally};
use crate::number::{Count, Weight, Wide};
use crate::testing::{assert_close, seeded, tables};

/// The obvious way: every roll, sorted and scored.
fn listed(dice: &[&Table<Count>], score: impl Fn(&[i64]) -> i64) -> Distribution {
    let mut rolls = vec![(Vec::new(), Count::ONE)];
    for die in dice {
        let extend = |(roll, ways): &(Vec<i64>, Count)| -> Vec<_> {
            die.rows().map(|(face, weight)| ([&roll[..], &[face]].concat(), ways.times(weight))).collect()
        };
        rolls = rolls.iter().flat_map(extend).collect();
    }
    let scored = |(mut roll, ways): (Vec<i64>, Count)| {
        roll.sort_by_key(|face| -face);
        (score(&roll), ways)
    };
    Distribution::from_counts(rolls.into_iter().map(scored)).unwrap()
}

fn keep_scoring(kinds: &Kinds, keep: u64, top: bool) -> Scoring {
    let lengths = if top { [keep, kinds[0].1 - keep] } else { [kinds[0].1 - keep, keep] };
    Scoring::new(kinds, &lengths, |run, face| Ok(if (run == 0) == top { face } else { 0 }), &Meter::default()).unwrap()
}

proptest! {
    #![proptest_config(seeded(100))]
    #[test]
    fn the_sweep_agrees_with_listing(a in tables(), b in tables(), counts in (1usize..4, 0usize..3), factors in prop::collection::vec(-1i64..3, 5)) {
        let meter = Meter::default();
        let dice = [vec![&a; counts.0], vec![&b; counts.1]].concat();
        let slow = listed(&dice, |roll| roll.iter().zip(&factors).map(|(face, factor)| face * factor).sum());
        let kinds: Kinds = [(&a, counts.0), (&b, counts.1)].iter().filter(|kind| kind.1 > 0)
            .map(|(die, dice)| (Count::store((*die).clone(), &meter).unwrap(), *dice as u64)).collect();
        let scoring = Scoring::new(&kinds, &vec![1; dice.len()], |rank, face| Ok(face * factors[rank]), &meter).unwrap();
        prop_assert_eq!(&scoring.total(&kinds, &meter).unwrap().table(&meter).unwrap(), &slow);
        let sweep = scoring.sweep(&kinds, &meter).unwrap();
        if !sweep.lengths.is_empty() {
            prop_assert_eq!(sweep::run::<Count, strip::Flat>(&sweep, &meter).unwrap(), sweep::run::<Count, Tally<Count>>(&sweep, &meter).unwrap());
            assert_close(&sweep::floating(&sweep, &meter).unwrap(), Count::table(&slow, &meter).unwrap(), 1e-13);
        }
    }

    #[test]
    fn dice_of_many_sizes_agree_with_listing(other in tables(), sides in prop::collection::vec(1u64..6, 2..5), factors in prop::collection::vec(0i64..2, 5)) {
        let meter = Meter::default();
        let fair = sides.iter().map(|sides| Distribution::die(*sides).unwrap());
        let kinds: Kinds = fair.chain([Count::store(other, &meter).unwrap()]).map(|die| (die, 1)).collect();
        let dice: Vec<_> = kinds.iter().map(|kind| Count::table(&kind.0, &meter).unwrap()).collect();
        let slow = listed(&dice, |roll| roll.iter().zip(&factors).map(|(face, factor)| face * factor).sum());
        let scoring = Scoring::new(&kinds, &vec![1; dice.len()], |rank, face| Ok(face * factors[rank]), &meter).unwrap();
        let sweep = scoring.sweep(&kinds, &meter).unwrap();
        prop_assume!(!sweep.lengths.is_empty());
        prop_assert_eq!(&Count::store(sweep::exact(&sweep, &meter).unwrap(), &meter).unwrap(), &slow);
        assert_close(&sweep::floating(&sweep, &meter).unwrap(), Count::table(&slow, &meter).unwrap(), 1e-13);
    }

    #[test]
    fn the_fair_formula_agrees_with_the_sweep(keep in 1u64..14, dropped in 1u64..30, sides in 2i64..12, step in 1i64..3, top: bool) {
        let meter = Meter::default();
        let kinds = vec![(Distribution::from_faces((0..sides).map(|side| side * step - 3)).unwrap(), keep + dropped)];
        let swept = sweep::exact(&keep_scoring(&kinds, keep, top).sweep(&kinds, &meter).unwrap(), &meter).unwrap();
        prop_assert_eq!(keep_fair::total(keep + dropped, &kinds[0].0, step as u64, keep, top, &meter).unwrap(), swept);
    }

    #[test]
    fn thresholds_agree_with_the_sweep(die in tables(), keep in 1u64..9, dropped in 1u64..9, top: bool) {
        prop_assume!(die.len() > 1);
        let meter = Meter::default();
        let kinds = vec![(Count::store(die, &meter).unwrap(), keep + dropped)];
        let swept = sweep::exact(&keep_scoring(&kinds, keep, top).sweep(&kinds, &meter).unwrap(), &meter).unwrap();
        let floats = threshold::by_threshold(&kinds[0].0, keep + dropped, keep, top, &meter).unwrap();
        assert_close(Wide::table(&floats, &meter).unwrap(), &swept, 1e-12);
    }

    #[test]
    fn comparisons_and_extremes_agree_with_pairs(a in tables(), b in tables()) {
        let meter = Meter::default();
        let (a, b) = (Count::store(a, &meter).unwrap(), Count::store(b, &meter).unwrap());
        let paired = |join: fn(i64, i64) -> i64| a.combined(&b, |x, y| Ok(join(x, y)), &meter).unwrap();
        prop_assert_eq!(a.compared(&b, &meter).unwrap(), paired(|x, y| x.cmp(&y) as i64));
        prop_assert_eq!(a.extreme(&b, true, &meter).unwrap(), paired(i64::max));
        prop_assert_eq!(a.extreme(&b, false, &meter).unwrap(), paired(i64::min));
    }
}

#[test]
fn many_kept_dice_in_floating_point() {
    let (meter, d6) = (Meter::default(), Distribution::die(6).unwrap());
    let floats = threshold::by_threshold(&d6, 900, 500, true, &meter).unwrap();
    assert_close(
        Wide::table(&floats, &meter).unwrap(),
        &keep_fair::total(900, &d6, 1, 500, true, &meter).unwrap(),
        1e-11,
    );
}

#[test]
fn the_best_of_a_billion_dice() {
    let best =
        Pool::new(1_000_000_000, &Distribution::die(6).unwrap()).keep(Keep::Highest(1)).total(&Options::new()).unwrap();
    assert!((best.exactly(5).log10() / (1e9 * (5.0f64 / 6.0).log10()) - 1.0).abs() < 1e-12);
}

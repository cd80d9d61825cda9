//! The main job through the public interface.

use oddly::{Distribution, ErrorKind, Options, classic, sum_probabilities};

#[test]
fn probabilities_are_the_nearest_floats() {
    let ways = [1, 3, 6, 10, 15, 21, 25, 27, 27, 25, 21, 15, 10, 6, 3, 1];
    assert_eq!(sum_probabilities(3, 6).unwrap(), ways.map(|ways| f64::from(ways) / 216.0));
    assert_eq!(sum_probabilities(1074, 2).unwrap()[..2], [5e-324, 1074.0 * 5e-324]);
    assert_eq!(sum_probabilities(9, 1).unwrap(), [1.0]);
}

#[test]
fn a_floating_list_has_every_total() {
    let list = sum_probabilities(200_000, 6).unwrap();
    assert_eq!(list.len(), 1_000_001);
    assert!((list.iter().sum::<f64>() - 1.0).abs() < 1e-12 && list.iter().all(|chance| *chance >= 0.0));
}

#[test]
fn nothing_to_throw_or_too_much_is_an_error() {
    assert_eq!(sum_probabilities(0, 6).unwrap_err().code(), "no-dice");
    assert_eq!(sum_probabilities(6, 0).unwrap_err().code(), "no-sides");
    assert_eq!(sum_probabilities(u64::MAX, u64::MAX).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn the_textbook_methods_agree_with_the_fast_one() {
    let options = Options::new();
    let dice = [vec![1, 2, 3, 4, 5, 6], vec![4], vec![-2, -2, 0, 7], vec![10, 30]]
        .map(|faces| Distribution::from_faces(faces).unwrap());
    for (die, count) in dice.iter().flat_map(|die| [0, 1, 2, 6, 14, 40].map(|count| (die, count))) {
        let fast = die.sum(count, &options).unwrap();
        let methods = [classic::table, classic::rolling, classic::enumerate, classic::recursive];
        for method in &methods[..if count > 6 { 2 } else { 4 }] {
            assert_eq!(method(die, count, &options).unwrap(), fast);
        }
        let forward = classic::forward(die, count, &options).unwrap();
        assert!(forward.outcomes().eq(fast.outcomes()));
        assert!(forward.probabilities().zip(fast.probabilities()).all(|(a, b)| (a / b - 1.0).abs() < 1e-13));
    }
}

#[test]
fn a_floating_table_still_knows_its_far_tails() {
    let total = Distribution::die(6).unwrap().sum(1_000_000, &Options::new()).unwrap();
    assert_eq!((total.is_exact(), total.lowest(), total.highest()), (false, Some(1_000_000), Some(6_000_000)));
    // One die of the million shows 2.
    assert!((total.exactly(1_000_001).log10() - (6.0 - 1e6 * 6f64.log10())).abs() < 1e-8);
}

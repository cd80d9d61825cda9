//! What the branch being followed knows of a name from `let` or `--set`.

use std::cell::RefCell;
use std::rc::Rc;

use super::fraction::whole;
use super::syntax::Fraction;
use crate::number::Ways;
use crate::pool::{Ask, Joint};

/// A chance, as ways and their total.
pub(super) type Likelihood = (Ways, Ways);

/// What is known of one name.
#[derive(Clone, Default)]
pub(super) struct Known {
    pub value: Option<Fraction>,
    /// For a pool: which it is, of those that its count and sides allow, and the constant that its total gets.
    pub pool: Option<(Rc<RefCell<Joint>>, i64)>,
    pub answers: Vec<(Ask, i64)>,
    /// The chance of the pool, and of the answers or the value given it, as ways and totals.
    pub chances: [Option<Likelihood>; 2],
}

impl Known {
    pub fn number(number: i64) -> Known {
        Known { value: Some(whole(number)), ..Known::default() }
    }
}

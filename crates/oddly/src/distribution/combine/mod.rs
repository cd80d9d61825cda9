//! New distributions from old: functions of one or two rolls, their sum, and one roll deciding on another.

mod arithmetic;
mod compare;
pub(crate) mod convolve;
mod fold;
mod mix;

pub(crate) use mix::{Mixer, check_condition};

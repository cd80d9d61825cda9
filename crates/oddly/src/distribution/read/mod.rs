//! Reading a finished distribution: single questions, statistics, and every row in turn.

mod each_row;
mod moments;
mod percentile;
mod query;
mod stream;
mod view;

pub(crate) use each_row::EachRow;
pub(crate) use moments::{Moments, Quotient, Rise};
pub(crate) use percentile::{Share, first_where};
pub(crate) use query::Event;
pub(crate) use stream::{Portable, Stream};
pub use view::View;

//! Reports as an SVG picture. It is written by hand: the same code has to fit a small WebAssembly page, and a
//! plotting crate would be larger than the whole engine.

mod axis;
mod canvas;
mod chart;
mod draw;

use super::sink::Sink;
use super::{Layout, Output};
use crate::error::Result;

pub(super) fn write(outputs: &[Output], layout: &Layout, sink: &mut Sink) -> Result<()> {
    let chart = chart::chart(outputs, layout, &sink.meter)?;
    sink.push(&draw::picture(&chart))
}

//! A chart as an SVG picture. It is written by hand: the same code has to fit a small WebAssembly page, and a
//! plotting crate would be larger than the whole engine.

mod axis;
mod canvas;
mod draw;

pub(super) use draw::picture;

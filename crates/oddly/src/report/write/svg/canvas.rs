//! SVG elements. All text goes through here, and is escaped.

use std::fmt::Write;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::report::write::html::escaped;

pub(super) const WIDTH: f64 = 800.0;
/// The width allowed for a letter of a label. No font is at hand to measure, so it errs on the wide side.
pub(super) const LETTER: f64 = 7.0;

pub(super) const TITLE: &str = r##"font-size="17" font-weight="600" fill="#1f2933""##;
pub(super) const START: &str = "";
pub(super) const MIDDLE: &str = r#"text-anchor="middle""#;
pub(super) const END: &str = r#"text-anchor="end""#;
pub(super) const FIGURE: &str = r#"text-anchor="middle" font-size="10.5""#;
pub(super) const CAPTION: &str = r#"font-weight="600""#;
pub(super) const MIDDLE_CAPTION: &str = r#"font-weight="600" text-anchor="middle""#;

pub(super) const GRID: &str = "#e6e9ed";
pub(super) const AXIS: &str = "#8793a0";

pub(super) fn width_of(text: &str) -> f64 {
    text.width() as f64 * LETTER
}

/// Text cut to fit. It loses its middle, since similar rolls tend to differ at an end.
fn shortened(text: &str, room: f64) -> String {
    if width_of(text) <= room {
        return text.into();
    }
    let half = |letters: &mut dyn Iterator<Item = char>| -> Vec<char> {
        let mut left = (room / LETTER - 1.0) / 2.0;
        let fits = |letter: &char| {
            left -= letter.width().unwrap_or(1).max(1) as f64;
            left >= 0.0
        };
        letters.take_while(fits).collect()
    };
    half(&mut text.chars()).into_iter().chain(['…']).chain(half(&mut text.chars().rev()).into_iter().rev()).collect()
}

#[derive(Default)]
pub(super) struct Canvas(String);

impl Canvas {
    pub fn text(&mut self, (x, y): (f64, f64), style: &str, text: &str, room: f64) {
        let text = escaped(&shortened(text, room));
        let _ = writeln!(self.0, r#"<text x="{x:.1}" y="{y:.1}" {style}>{text}</text>"#);
    }

    pub fn rule(&mut self, (x, y): (f64, f64), (to_x, to_y): (f64, f64), colour: &str) {
        // A line one pixel wide is sharp when it runs through the middles of pixels.
        let [x, y, to_x, to_y] = [x, y, to_x, to_y].map(|place| place.floor() + 0.5);
        let path = format!("M{x} {y}L{to_x} {to_y}");
        let _ = writeln!(self.0, r#"<path d="{path}" stroke="{colour}"/>"#);
    }

    /// A box between two opposite corners, with a tip for the pointer.
    pub fn bar(&mut self, (x, y): (f64, f64), (to_x, to_y): (f64, f64), colour: &str, tip: &str) {
        let (width, height) = ((to_x - x).abs(), (to_y - y).abs());
        // Smoothing would draw seams between thin bars that touch.
        let edges = if width < 4.0 { r#"shape-rendering="crispEdges""# } else { r#"rx="1.5""# };
        let place = format!(r#"x="{:.2}" y="{:.2}" width="{width:.2}" height="{height:.2}""#, x.min(to_x), y.min(to_y));
        let _ = writeln!(self.0, r#"<rect {place} fill="{colour}" {edges}><title>{}</title></rect>"#, escaped(tip));
    }

    pub fn line(&mut self, points: &[(f64, f64)], colour: &str, weight: f64, name: &str) {
        let points: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        let pen = format!(r#"fill="none" stroke="{colour}" stroke-width="{weight}" stroke-linejoin="round""#);
        let (points, name) = (points.join(" "), escaped(name));
        let _ = writeln!(self.0, r#"<polyline points="{points}" {pen}><title>{name}</title></polyline>"#);
    }

    pub fn dot(&mut self, (x, y): (f64, f64), colour: &str, tip: &str) {
        let tip = escaped(tip);
        let _ =
            writeln!(self.0, r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{colour}"><title>{tip}</title></circle>"#);
    }

    pub fn finish(self, title: &str, height: f64) -> String {
        let size = format!(r#"width="{WIDTH}" height="{height:.0}""#);
        let font = r##"font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12" fill="#52606d""##;
        let frame = format!(r#"xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {height:.0}""#);
        let (title, body) = (escaped(title), self.0);
        format!(
            "<svg {frame} role=\"img\" {font}>\n<title>{title}</title>\n<rect {size} fill=\"#fff\"/>\n{body}</svg>\n"
        )
    }
}

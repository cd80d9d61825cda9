//! Writes a report in each format.

mod anydice_csv;
mod csv;
mod html;
pub(crate) mod json;
mod lists;
mod markdown;
mod sink;
mod svg;
mod text;

pub(super) use sink::Sink;

use super::model::{chart::chart, table};
use super::{Format, Layout, Report};
use crate::error::Result;

pub(super) fn write(report: &Report, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let outputs = &report.outputs[..];
    let meter = &sink.meter.fork();
    match layout.format {
        Format::Table => text::write(&table(outputs, layout, meter)?, layout, sink),
        Format::Markdown => markdown::write(&table(outputs, layout, meter)?, sink),
        Format::Html => html::write(&table(outputs, layout, meter)?, sink),
        Format::Json => json::write(report, layout, sink),
        Format::Csv => csv::write(outputs, layout, sink),
        Format::List | Format::Scientific => lists::write(outputs, layout, sink),
        Format::AnydiceCsv => anydice_csv::write(outputs, layout, sink),
        Format::Svg => sink.push(&svg::picture(&chart(outputs, layout, meter)?)),
    }
}

//! What a person is shown, as data: one table and one chart. The terminal, Markdown, HTML, SVG and the web page
//! only draw these, so they cannot disagree.

pub(crate) mod chart;
mod column;
pub(crate) mod labels;
mod rows;
mod table;
mod tables;

pub(super) use column::Column;
pub(super) use rows::{Row, every_row, name_rows};
pub(crate) use table::{Line, Table};
pub(crate) use tables::table;

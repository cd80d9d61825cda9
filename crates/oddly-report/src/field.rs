//! One field of an output of records, as an output of its own: the `hits` of `{hits: a, ones: b}`.

use oddly_core::distribution::{Cut, OpenEnds};
use oddly_core::error::{Code, Error, Result, printable};
use oddly_core::limits::NEGLIGIBLE;
use oddly_core::meter::Meter;
use oddly_core::number::Wide;
use oddly_core::options::Options;
use rustc_hash::FxHashMap;

use super::output::{FiniteMoments, Meaning, Output};
use super::records::{FieldValue, Records, Unit};
use super::scale::Scale;
use super::simulation::Simulation;
use super::sweep::SweepPoint;

/// The work of reading one value of one record.
const VALUE_WORK: usize = 100;
/// A field has a mean or a variance if the cut, taken at the furthest value that was seen, is at most this share of it.
const SLIGHT: f64 = 1e-7;

/// One field of some records, as the outcomes of an output of its own.
pub(super) struct FieldOdds {
    pub meaning: Meaning,
    pub is_percent: bool,
    /// Its place among the fields.
    pub index: usize,
    /// The field's outcome in each record.
    pub outcomes: Vec<i64>,
}

impl Records {
    /// A field that holds any name is a named result. Its numbers, such as the 0 of a blank, are then names too.
    pub(super) fn field(&self, index: usize, meter: &Meter) -> Result<FieldOdds> {
        meter.charge(VALUE_WORK * self.rows.len())?;
        let values = self.rows.iter().map(|row| &row[index]);
        if let Some(numbers) = values.clone().map(FieldValue::number).collect::<Option<Vec<_>>>() {
            let scale = Scale::covering(&numbers, meter)?;
            let outcomes = numbers.iter().filter_map(|number| scale.outcome_of(number)).collect();
            let unit = self.units[index];
            let is_yes_or_no =
                unit == Unit::YesNo && numbers.iter().all(|number| matches!(number.to_i64(), Some(0 | 1)));
            let meaning = if is_yes_or_no { Meaning::YesNo } else { Meaning::Number(scale) };
            return Ok(FieldOdds { meaning, is_percent: unit == Unit::Percent, index, outcomes });
        }
        let mut names = Vec::new();
        let mut known = FxHashMap::default();
        let outcome = |value| {
            *known.entry(value).or_insert_with_key(|value: &&FieldValue| {
                names.push(value.to_string());
                names.len() as i64 - 1
            })
        };
        let outcomes = values.map(outcome).collect();
        Ok(FieldOdds { meaning: Meaning::Names(names), is_percent: false, index, outcomes })
    }
}

impl Output {
    pub(super) fn records(&self) -> Option<&Records> {
        match &self.meaning {
            Meaning::Records(records) => Some(records),
            _ => None,
        }
    }

    /// For records, the names of their fields, in the order first written.
    pub fn fields(&self) -> Option<&[String]> {
        self.records().map(|records| &records.fields[..])
    }

    /// For records, the values of each, in the order of the [`fields`](Self::fields). Each outcome is an index
    /// into this list.
    pub fn values(&self) -> Option<&[Vec<FieldValue>]> {
        self.records().map(|records| &records.rows[..])
    }

    /// For records, the odds of one field, whatever the others show. It is labelled as in `Attack: hits`.
    pub fn field(&self, name: &str, options: &Options) -> Result<Output> {
        let unknown = Error::call(Code::UnknownField, format!("this result has no field `{}`", printable(name)));
        let Some(records) = self.records() else { return Err(unknown.with_hint("only records have fields")) };
        let Some(index) = records.fields.iter().position(|field| field == name) else {
            return Err(unknown.with_hint(format!("its fields are {{{}}}", printable(&records.fields.join(", ")))));
        };
        let meter = Meter::new(options);
        self.own_odds(&records.field(index, &meter)?, format!("{}: {name}", self.roll()), &meter)
    }

    /// The odds of a field of this output's records, as those of a roll with this label.
    pub(super) fn own_odds(&self, field: &FieldOdds, roll: String, meter: &Meter) -> Result<Output> {
        let table = self.table.mapped(|record| Ok(field.outcomes[record as usize]), meter)?;
        let label = match &self.sweep {
            Some(sweep) => format!("{roll} ({})", sweep.values_text()),
            None => roll.clone(),
        };
        let mut output = Output::holding(label, table, field.meaning.clone(), meter)?;
        if let Some(cut) = self.table.cut() {
            output = output.with_cut_of_records(cut.chance, meter)?;
        }
        output.sweep = self.sweep.as_ref().map(|sweep| SweepPoint { roll, values: sweep.values.clone() });
        output.is_percent = field.is_percent;
        output.span = self.span;
        output.study = self.study.clone();
        output.caveats = self.caveats.clone();
        output.given = self.given.clone();
        let Some(simulation) = &self.simulation else { return Ok(output) };
        output.simulated(Simulation { intervals: vec![simulation.interval(field.index)], ..simulation.clone() }, meter)
    }

    /// The odds of a field, given that this chance was cut from its records.
    ///
    /// Nothing says which field the cut came from. An end is taken to have no limit if it is about as rare as the cut.
    fn with_cut_of_records(self, chance: Wide, meter: &Meter) -> Result<Output> {
        let Some(statistics) = &self.statistics else { return Ok(self) };
        let cut = Cut { chance, outcomes: i64::MIN..=i64::MAX, open: OpenEnds::default() };
        let as_allowed = Cut { chance: chance + Wide::new(NEGLIGIBLE), ..cut.clone() };
        let is_open =
            |end: Option<i64>| end.is_some_and(|end| as_allowed.casts_doubt_on(self.table.exactly(end).wide()));
        let open = OpenEnds { low: is_open(self.table.lowest()), high: is_open(self.table.highest()) };
        // A field of yes and no has limits, however rare one of the two is.
        if open == OpenEnds::default() || self.table.len() <= 2 {
            return Ok(self);
        }
        let moments = statistics.moments;
        let furthest = statistics.highest.to_f64().max(-statistics.lowest.to_f64());
        let on_mean = chance.to_f64() * furthest;
        let finite = if on_mean * furthest <= SLIGHT * moments.variance.to_f64() {
            FiniteMoments::Both
        } else if on_mean <= SLIGHT * moments.mean.abs() {
            FiniteMoments::Mean
        } else {
            FiniteMoments::Neither
        };
        let table = self.table.cut_short(Cut { open, ..cut }, meter)?;
        let mut output = Output::holding(self.label, table, self.meaning, meter)?;
        output.set_moments(moments, finite);
        Ok(output)
    }

    /// The own odds of each field, with the label that `label_for` makes of its name. Only records have any.
    pub(super) fn each_field(&self, label_for: impl Fn(&str) -> String, meter: &Meter) -> Result<Vec<Output>> {
        let Some(records) = self.records() else { return Ok(Vec::new()) };
        let own_odds =
            |(index, name): (usize, &String)| self.own_odds(&records.field(index, meter)?, label_for(name), meter);
        records.fields.iter().enumerate().map(own_odds).collect()
    }
}

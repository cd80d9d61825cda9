//! One labelled result: the odds of `Greatsword: 2d6 + 4`, with what its outcomes mean and how it was computed.

use std::ops::RangeBounds;
use std::sync::{Arc, OnceLock};

use oddly_core::distribution::{
    Distribution, EachRow, Event, GeometricTail, Moments, OpenEnds, Share, TrueMoments, View,
};
use oddly_core::error::{Code, Error, Result, Span};
use oddly_core::meter::Meter;
use oddly_core::number::{Chance, Need};
use oddly_core::options::{Options, Question};
use oddly_core::paced;
use oddly_core::sum::Sum;
use oddly_core::typed::Odds;
use rustc_hash::FxHashMap;

use super::answer::{Answer, ChanceQuestion};
use super::caveat::Caveat;
use super::number::Number;
use super::records::Records;
use super::scale::{Scale, ScaledTable};
use super::simulation::Simulation;
use super::strategy::Strategy;
use super::study::Study;
use super::sweep::{SetValue, SweepPoint};

/// The work of making the number of one row.
const NUMBER_WORK: usize = 50;

/// What the outcomes of a result stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Number(Scale),
    /// 1 for yes, 0 for no.
    YesNo,
    /// Each outcome is an index into these.
    Names(Vec<String>),
    /// Each outcome is an index into the rows of these.
    Records(Arc<Records>),
}

impl Meaning {
    /// Each outcome stands for itself.
    pub const WHOLE: Meaning = Meaning::Number(Scale::WHOLE);

    /// Yes and no are whole numbers, and so are the indexes of names and records.
    #[inline]
    pub fn scale(&self) -> &Scale {
        static WHOLE: Scale = Scale::WHOLE;
        if let Meaning::Number(scale) = self { scale } else { &WHOLE }
    }
}

/// What is known of an output that has numbers for outcomes.
#[derive(Clone, Debug)]
pub(crate) struct Statistics {
    /// The first and the last row. At an open end, the roll goes on beyond them.
    pub lowest: Number,
    pub highest: Number,
    pub open: OpenEnds,
    pub moments: Moments,
    /// Which of the moments the whole roll is known to have. The others are only those of the part that was followed.
    pub finite: FiniteMoments,
}

/// A roll with no last result may have no finite deviation, or not even a mean: `pot(2 * x)` until a coin says stop.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum FiniteMoments {
    Neither,
    Mean,
    Both,
}

impl Statistics {
    /// An empty table has none.
    fn of(table: &Distribution, scale: &Scale, meter: &Meter) -> Result<Option<Statistics>> {
        let (Some(lowest), Some(highest)) = (table.lowest(), table.highest()) else { return Ok(None) };
        let [lowest, highest] = [lowest, highest].map(|outcome| scale.number_of(outcome));
        Ok(scale.moments(table, meter)?.map(|moments| Statistics {
            lowest,
            highest,
            open: table.open_ends(),
            moments,
            finite: FiniteMoments::Both,
        }))
    }

    /// The lowest and the highest number. Each is `None` if there is no limit.
    pub fn limits(&self) -> [Option<&Number>; 2] {
        [(!self.open.low).then_some(&self.lowest), (!self.open.high).then_some(&self.highest)]
    }
}

/// What is worked out about an output's names on first use, since most reports need neither part.
#[derive(Debug, Default)]
struct NameCache {
    of_records: OnceLock<Vec<String>>,
    outcomes: OnceLock<FxHashMap<String, i64>>,
}

/// One labelled result of a [`Report`](super::Report).
#[derive(Clone, Debug)]
pub struct Output {
    #[doc(hidden)]
    pub label: String,
    #[doc(hidden)]
    pub meaning: Meaning,
    pub(super) exact: bool,
    /// Its outcomes mean nothing without the `meaning`. It is empty if there are answers instead.
    #[doc(hidden)]
    pub table: Distribution,
    /// Names and records have none, and nor has an empty table.
    pub(super) statistics: Option<Statistics>,
    pub(super) answers: Vec<Answer>,
    /// The roll respelled without ambiguity.
    #[doc(hidden)]
    pub spelled: Option<String>,
    /// Where the roll stands in its sheet. It is not stored.
    #[doc(hidden)]
    pub span: Option<Span>,
    #[doc(hidden)]
    pub sweep: Option<SweepPoint>,
    #[doc(hidden)]
    pub caveats: Vec<Caveat>,
    /// The chance that the condition after `given` holds. The table has the odds within it.
    #[doc(hidden)]
    pub given: Option<Chance>,
    /// Best play, if it was asked for. It is empty if the roll makes no choice.
    #[doc(hidden)]
    pub strategy: Option<Arc<Strategy>>,
    /// Whether its numbers are shown as percents, as those of `chance(d20 >= 11)` are.
    #[doc(hidden)]
    pub is_percent: bool,
    /// Only an output that rolls no dice has one.
    #[doc(hidden)]
    pub study: Option<Study>,
    #[doc(hidden)]
    pub simulation: Option<Simulation>,
    name_cache: Arc<NameCache>,
}

/// Refuses questions such as "at least 3" about outcomes that are not numbers.
fn check_can_be_asked(meaning: &Meaning) -> Result<()> {
    let refusal =
        |what: &str| Error::call(Code::BadOption, format!("a question needs numbers, and this roll gives {what}"));
    match meaning {
        Meaning::Number(_) | Meaning::YesNo => Ok(()),
        Meaning::Names(_) => {
            Err(refusal("named results").with_hint("leave the question out to see the chance of each name"))
        }
        Meaning::Records(records) => Err(refusal("records").with_hint(records.how_to_pick_a_field())),
    }
}

impl Output {
    fn bare(label: String, meaning: Meaning) -> Output {
        Output {
            label,
            meaning,
            exact: false,
            table: Distribution::empty(),
            statistics: None,
            answers: Vec::new(),
            spelled: None,
            span: None,
            sweep: None,
            caveats: Vec::new(),
            given: None,
            strategy: None,
            is_percent: false,
            study: None,
            simulation: None,
            name_cache: Arc::default(),
        }
    }

    /// An output with this table, exact or floating as it stands.
    pub(super) fn holding(label: String, table: Distribution, meaning: Meaning, meter: &Meter) -> Result<Output> {
        let statistics = match meaning {
            Meaning::Number(_) | Meaning::YesNo => Statistics::of(&table, meaning.scale(), meter)?,
            Meaning::Names(_) | Meaning::Records(_) => None,
        };
        Ok(Output { exact: table.is_exact(), table, statistics, ..Output::bare(label, meaning) })
    }

    /// An output with this table in the precision asked for; or, if there are questions, with their answers.
    #[doc(hidden)]
    pub fn of_table(
        label: String,
        table: Distribution,
        meaning: Meaning,
        questions: &[Question],
        meter: &Meter,
    ) -> Result<Output> {
        // The table of a plain sum keeps its dice, and no step has missed the rows that it lacks.
        let is_from_trimmed = table.is_trimmed() && table.far_tails().is_none() && table.formula().is_none();
        let mut output = Output::holding(label, table.settled(meter)?, meaning, meter)?;
        output.note_rare_totals(is_from_trimmed, meter);
        output.answering(questions, meter)
    }

    /// If there are any questions, their answers take the place of its table.
    #[doc(hidden)]
    pub fn answering(self, questions: &[Question], meter: &Meter) -> Result<Output> {
        if questions.is_empty() {
            return Ok(self);
        }
        check_can_be_asked(&self.meaning)?;
        let chance_of =
            |asked: &ChanceQuestion| asked.answer(&self.table, self.scale(), meter).map(|chance| self.as_seen(chance));
        let outcome_at = |share| self.table.outcome_at_share(share, meter);
        let answers = questions.iter().map(|question| Answer::to(*question, self.scale(), chance_of, outcome_at));
        Ok(Output { answers: answers.collect::<Result<_>>()?, table: Distribution::empty(), ..self })
    }

    /// The same for a sum over a denominator. Questions about a floating one are answered without making its table.
    #[doc(hidden)]
    pub fn of_sum(label: String, sum: &Sum, over: i64, questions: &[Question], meter: &Meter) -> Result<Output> {
        let table = if questions.is_empty() { Some(sum.distribution(meter)?) } else { sum.for_questions(meter)? };
        let mut output = match table {
            Some(table) => Output::of_table(label, table, Meaning::Number(Scale::Over(over)), questions, meter)?,
            None => Output::of_unlisted_sum(label, sum, over, questions, meter)?,
        };
        output.note_rare_totals(sum.has_trimmed_part(), meter);
        Ok(output)
    }

    fn of_unlisted_sum(label: String, sum: &Sum, over: i64, questions: &[Question], meter: &Meter) -> Result<Output> {
        let scale = Scale::Over(over);
        let statistics = Statistics {
            lowest: scale.number_of(sum.lowest()),
            highest: scale.number_of(sum.highest()),
            open: OpenEnds::default(),
            moments: Scale::moments_over(over, sum.moments(meter)?),
            finite: FiniteMoments::Both,
        };
        let chance_of = |asked: &ChanceQuestion| asked.far_answer(sum, &scale, meter);
        let outcome_at = |share| sum.far_outcome_at_share(share, meter).map(Some);
        let answers = questions.iter().map(|question| Answer::to(*question, &scale, chance_of, outcome_at));
        let answers = answers.collect::<Result<_>>()?;
        Ok(Output { statistics: Some(statistics), answers, ..Output::bare(label, Meaning::Number(scale)) })
    }

    /// Adds the caveat if it comes from a trimmed table, and some step has missed rows. Chances of yes or of names are
    /// not changed by that.
    fn note_rare_totals(&mut self, is_from_trimmed: bool, meter: &Meter) {
        if is_from_trimmed && meter.missed_rows() && (self.has_totals() || self.records().is_some()) {
            Caveat::RareTotals.add_to(&mut self.caveats);
        }
    }

    /// The mean and variance of the rows that were followed.
    #[doc(hidden)]
    pub fn moments(&self) -> Option<Moments> {
        self.statistics.as_ref().map(|statistics| statistics.moments)
    }

    /// Replaces them by those of the whole roll, as far as it has any.
    #[doc(hidden)]
    pub fn set_moments(&mut self, moments: Moments, finite: FiniteMoments) {
        self.statistics = self.statistics.take().map(|statistics| Statistics { moments, finite, ..statistics });
        if self.scale().is_whole() {
            self.table.set_true_moments(TrueMoments { mean: self.mean(), deviation: self.deviation() });
        }
    }

    /// The chances that its questions have got, each with the event that was asked about.
    #[doc(hidden)]
    pub fn chances_asked(&self) -> impl Iterator<Item = (Event, &Chance)> {
        self.answers.iter().filter_map(|answer| match answer {
            Answer::Chance(asked, chance) => Some((asked.event(self.scale())?, chance)),
            Answer::Percentile(..) => None,
        })
    }

    /// The same odds under another label, and as no part of a sweep.
    #[doc(hidden)]
    pub fn labelled(self, label: String) -> Output {
        Output { label, sweep: None, ..self }
    }

    /// The same odds, whose rows stand for some names or records, in order.
    #[doc(hidden)]
    pub fn meaning(self, meaning: Meaning, meter: &Meter) -> Result<Output> {
        let table = self.table.recoded(|row| Some(row as i64), meter)?;
        Ok(Output { table, meaning, statistics: None, name_cache: Arc::default(), ..self })
    }

    /// The same odds, whose rows stand for these numbers.
    #[doc(hidden)]
    pub fn with_numbers(self, numbers: &[Number], meter: &Meter) -> Result<Output> {
        let ScaledTable { table, scale } = ScaledTable::of(&self.table, numbers, meter)?;
        let statistics = Statistics::of(&table, &scale, meter)?;
        Ok(Output { table, meaning: Meaning::Number(scale), statistics, name_cache: Arc::default(), ..self })
    }

    /// The odds among the rows that pass a condition.
    #[doc(hidden)]
    pub fn among(&self, passes: &[bool], meter: &Meter) -> Result<Output> {
        let table = self.table.among(passes, meter)?;
        let given = self.table.recoded(|row| Some(i64::from(passes[row])), meter)?.chance_within(1..=1, meter)?;
        let caveats = self.caveats.iter().map(|caveat| caveat.within(given.to_f64())).collect();
        let among = Output::holding(String::new(), table, self.meaning.clone(), meter)?;
        let among = Output { given: Some(given), caveats, ..among };
        if among.scale().is_whole() {
            return Ok(among);
        }
        // The numbers that are left may all be whole.
        let numbers: Vec<Number> = among.table.outcomes().map(|outcome| among.scale().number_of(outcome)).collect();
        among.with_numbers(&numbers, meter)
    }

    /// The roll as typed, or the name that a sheet or a program gave it.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The table, unless questions were asked in its place, or an outcome is not whole.
    ///
    /// A [`Distribution`] holds only whole numbers. For a roll such as `d6 / 4`, read its [`numbers`](Self::numbers), or
    /// round it in the text, as in `floor(d6 / 4)`.
    pub fn distribution(&self) -> Option<&Distribution> {
        (self.answers.is_empty() && self.scale().is_whole()).then_some(&self.table)
    }

    /// The odds of its numbers, whole or not, in ascending order. It fails for names and records, and if questions were
    /// asked in place of the table.
    ///
    /// ```
    /// let options = oddly::Options::new();
    /// let report = oddly::evaluate(&["d6 / 4"], &options)?;
    /// let odds = report.outputs()[0].numbers(&options)?;
    /// assert_eq!(odds.outcomes()[0].to_f64(), 0.25);
    /// assert_eq!(odds.exactly(&"1.5".parse()?).to_string(), "1/6");
    /// assert_eq!(report.outputs()[0].mean(), Some(0.875));
    /// # Ok::<(), oddly::Error>(())
    /// ```
    pub fn numbers(&self, options: &Options) -> Result<Odds<Number>> {
        if self.is_named() {
            return Err(Error::call(Code::NamedResult, "this result has names or records, not numbers")
                .with_hint("use `names`, or pick a `field`"));
        } else if !self.answers.is_empty() {
            return Err(Error::call(Code::BadOption, "a question has replaced this table").with_hint("leave it out"));
        }
        let meter = Meter::new(options);
        let _held = meter.reserve(self.table.rows() as f64 * size_of::<Number>() as f64)?;
        let numbers = self.table.outcomes().map(|outcome| self.scale().number_of(outcome));
        let outcomes = paced::collect(numbers, NUMBER_WORK, &meter)?;
        Ok(Odds { table: self.table.recoded(|row| Some(row as i64), &meter)?, outcomes })
    }

    /// The mean, which for a yes-or-no question is the chance of yes. Names and records have none, and nor has
    /// endless play whose mean cannot be shown to be finite.
    pub fn mean(&self) -> Option<f64> {
        let statistics = self.statistics.as_ref().filter(|statistics| statistics.finite >= FiniteMoments::Mean);
        // Adding 0 turns -0 into 0.
        statistics.map(|statistics| statistics.moments.mean + 0.0)
    }

    /// The population standard deviation. Endless play can have a mean, and yet no finite deviation.
    pub fn deviation(&self) -> Option<f64> {
        let statistics = self.statistics.as_ref().filter(|statistics| statistics.finite == FiniteMoments::Both);
        statistics.map(|statistics| statistics.moments.deviation())
    }

    /// Which number each outcome of the table stands for.
    #[doc(hidden)]
    #[inline]
    pub fn scale(&self) -> &Scale {
        self.meaning.scale()
    }

    /// The numbers in this range that have a row worth showing, in ascending order.
    pub(super) fn shown_numbers<R: RangeBounds<Number>>(
        &self,
        range: &R,
    ) -> impl DoubleEndedIterator<Item = Number> + use<'_, R> {
        self.table.shown_within(self.scale().outcomes_within(range)).map(|outcome| self.scale().number_of(outcome))
    }

    /// If the table ends in a geometric tail, which can have billions of rows: how many come before it, and the tail.
    pub(super) fn long_tail(&self) -> Option<(usize, GeometricTail)> {
        self.table.head_and_tail().and_then(|(head, tail)| Some((head.len(), tail?)))
    }

    /// The lowest number that this share of rolls does not exceed. Names and records have none.
    pub(super) fn number_at_share(&self, share: Share, meter: &Meter) -> Result<Option<Number>> {
        if self.statistics.is_none() {
            return Ok(None);
        }
        Ok(self.table.outcome_at_share(share, meter)?.map(|outcome| self.scale().number_of(outcome)))
    }

    /// For named results such as `win`, `tie` and `lose`, the names. Each outcome is an index into them.
    ///
    /// Records have names too, such as `hits 2, ones 1`.
    pub fn names(&self) -> Option<&[String]> {
        match &self.meaning {
            Meaning::Names(names) => Some(names),
            Meaning::Records(records) => Some(self.name_cache.of_records.get_or_init(|| records.names())),
            Meaning::Number(_) | Meaning::YesNo => None,
        }
    }

    /// Whether the roll is a yes-or-no question, whose outcomes are 1 for yes and 0 for no.
    pub fn is_yes_or_no(&self) -> bool {
        matches!(self.meaning, Meaning::YesNo)
    }

    /// For a roll that ends in `given`, the chance that its condition holds. The table has the odds within it.
    pub fn given(&self) -> Option<&Chance> {
        self.given.as_ref()
    }

    /// Whether the outcomes are totals: not names, records, or yes and no.
    pub(super) fn has_totals(&self) -> bool {
        matches!(self.meaning, Meaning::Number(_))
    }

    /// Whether the outcomes stand for names or records, which have no mean and no order.
    pub(super) fn is_named(&self) -> bool {
        matches!(self.meaning, Meaning::Names(_) | Meaning::Records(_))
    }

    pub(super) fn name_of(&self, outcome: i64) -> Option<&str> {
        self.names()?.get(outcome as usize).map(String::as_str)
    }

    fn outcome_named(&self, name: &str) -> Option<i64> {
        let names = self.names()?;
        let index = || names.iter().cloned().zip(0..).collect();
        self.name_cache.outcomes.get_or_init(index).get(name).copied()
    }

    pub(super) fn median(&self, meter: &Meter) -> Result<Option<Number>> {
        self.number_at_share(Share::HALF, meter)
    }

    /// Its number at each percentile that the layout adds to a summary. An end with no limit has none.
    pub(super) fn percentiles(&self, percents: &[f64], meter: &Meter) -> Result<Vec<Option<Number>>> {
        percents.iter().map(|percent| self.number_at_share(Share::new(*percent)?, meter)).collect()
    }

    /// The label without the values of a sweep.
    pub(super) fn roll(&self) -> &str {
        self.sweep.as_ref().map_or(&self.label, |sweep| &sweep.roll)
    }

    /// The values that a sweep gave the roll's names.
    pub(super) fn set_values(&self) -> &[(String, SetValue)] {
        self.sweep.as_ref().map_or(&[], |sweep| &sweep.values)
    }

    /// Each row of its own. Names have no order, so they have no running chances.
    pub(super) fn each_row<'a>(&'a self, view: View, need: Need, meter: &'a Meter) -> EachRow<'a> {
        self.table.each_row(if self.is_named() { View::Normal } else { view }, need, meter)
    }

    /// `None` unless this is one of its named results.
    pub(super) fn chance_of_name(&self, name: &str, need: Need, meter: &Meter) -> Result<Option<Chance>> {
        let Some(outcome) = self.outcome_named(name) else { return Ok(None) };
        self.table.chance(Event::Exactly(outcome), meter)?.settled(need, meter).map(Some)
    }

    /// The chance of yes, for a yes-or-no question.
    pub(super) fn yes(&self, meter: &Meter) -> Result<Option<Chance>> {
        self.is_yes_or_no().then(|| self.table.chance(Event::Exactly(1), meter)).transpose()
    }
}

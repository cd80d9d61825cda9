//! The means of some positions, by their keys.

use oddly_core::error::Result;
use oddly_core::meter::Meter;
use oddly_core::outcome::Value;

use super::keys::Key;
use super::table::Table;
use super::tape::Operand;

#[derive(Default)]
pub(super) struct Means {
    tables: Vec<Option<Table>>,
}

impl Means {
    pub fn len(&self) -> usize {
        self.tables.iter().flatten().map(Table::len).sum()
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<Operand> {
        self.tables.get(key.table)?.as_ref()?.get(key.words).map(Operand::of_word)
    }

    #[inline]
    pub fn set(&mut self, key: Key, mean: Operand, meter: &Meter) -> Result<()> {
        self.table(key.table, key.words.len()).set(key.words, mean.word(), meter)
    }

    #[inline]
    fn table(&mut self, number: usize, width: usize) -> &mut Table {
        if number >= self.tables.len() {
            self.tables.resize_with(number + 1, || None);
        }
        self.tables[number].get_or_insert_with(|| Table::new(width))
    }

    /// Adds those of some others that are known, and says how many of them were here already.
    pub fn add_known(&mut self, others: &Means, meter: &Meter) -> Result<usize> {
        let is_known = |entry: Value| Operand::of_word(entry).known().is_some();
        let mut repeated = 0;
        for (number, other) in others.tables.iter().enumerate() {
            if let Some(other) = other {
                repeated += self.table(number, other.width()).add_from(other, is_known, meter)?;
            }
        }
        Ok(repeated)
    }

    /// Forgets all, but keeps room for as many.
    pub fn clear(&mut self, meter: &Meter) -> Result<()> {
        self.tables.iter_mut().flatten().try_for_each(|table| table.clear(meter))
    }

    /// The keys of the table that has the most.
    pub fn busiest_keys(&self) -> impl Iterator<Item = Key<'_>> {
        let tables = self.tables.iter().enumerate().filter_map(|(number, table)| Some((number, table.as_ref()?)));
        let busiest = tables.max_by_key(|(_, table)| table.len());
        busiest.into_iter().flat_map(|(number, table)| table.keys().map(move |words| Key { table: number, words }))
    }
}

//! `oddly._engine`: the library, as the Python package calls it. The package checks the arguments and has the docs.

mod dice;
mod play;
mod pools;
mod spelling;
mod table;
mod text;
mod whole;
mod work;

#[pyo3::pymodule]
mod _engine {
    #[pymodule_export]
    use crate::dice::{apply, explode, fair, keep, mix, pair, repeat, reroll, weighted};
    #[pymodule_export]
    use crate::play::{Played, play};
    #[pymodule_export]
    use crate::pools::{Dice, answer, answers, explode_depth};
    #[pymodule_export]
    use crate::table::Table;
    #[pymodule_export]
    use crate::text::{Results, evaluate, render, roll, run, sum_probabilities};
    #[pymodule_export]
    use crate::work::{Work, read_size};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn start(_module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        oddly::shell::spell_settings(crate::spelling::as_keyword);
        Ok(())
    }
}

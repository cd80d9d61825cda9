//! Counts as Python's `int`. They cross as bytes, since decimal text is slow and Python limits its length.

use oddly::Count;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyInt};

pub fn to_int<'py>(py: Python<'py>, count: &Count) -> PyResult<Bound<'py, PyAny>> {
    static FROM_BYTES: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Some(small) = count.to_u64() {
        return Ok(PyInt::new(py, small).into_any());
    }
    py.check_signals()?;
    let convert = FROM_BYTES.get_or_try_init(py, || py.get_type::<PyInt>().getattr("from_bytes").map(Bound::unbind))?;
    convert.bind(py).call1((PyBytes::new(py, &count.to_le_bytes()), intern!(py, "little")))
}

pub fn from_int(number: &Bound<PyInt>) -> PyResult<Count> {
    if let Ok(small) = number.extract::<u64>() {
        return Ok(small.into());
    }
    let bits: usize = number.call_method0("bit_length")?.extract()?;
    let bytes = number.call_method1("to_bytes", (bits.div_ceil(8), "little"))?;
    Ok(Count::from_le_bytes(bytes.extract()?))
}

//! Where rendered text goes, a buffer at a time and under the meter.

use std::io;

use crate::error::{Error, Result};
use crate::meter::{Held, Meter};
use crate::options::Options;

const BUFFER: usize = 1 << 16;

pub(super) struct Sink<'a> {
    pub text: String,
    pub meter: Meter,
    /// Without a writer, the text is kept whole.
    out: Option<&'a mut dyn io::Write>,
    charged: usize,
    held: Held,
}

impl<'a> Sink<'a> {
    pub fn new(out: Option<&'a mut dyn io::Write>, options: &Options) -> Self {
        Sink { text: String::new(), meter: Meter::new(options), out, charged: 0, held: Held::default() }
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> Result<()> {
        self.text.push_str(text);
        if self.text.len() - self.charged >= BUFFER { self.drain() } else { Ok(()) }
    }

    pub fn line(&mut self, text: &str) -> Result<()> {
        self.text.push_str(text);
        self.push("\n")
    }

    pub fn whole(&mut self, number: i64) {
        self.text.push_str(itoa::Buffer::new().format(number));
    }

    fn drain(&mut self) -> Result<()> {
        self.meter.charge(20 * (self.text.len() - self.charged))?;
        match &mut self.out {
            Some(out) => {
                out.write_all(self.text.as_bytes()).map_err(|cause| Error::write(&cause))?;
                self.text.clear();
            }
            None => self.meter.grow(&mut self.held, 2.0 * self.text.len() as f64)?,
        }
        self.charged = self.text.len();
        Ok(())
    }

    pub fn finish(mut self) -> Result<String> {
        if let Some(out) = &mut self.out {
            out.write_all(self.text.as_bytes()).and_then(|()| out.flush()).map_err(|cause| Error::write(&cause))?;
        }
        Ok(self.text)
    }
}

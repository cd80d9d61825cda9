//! Calls of definitions. The odds of `attack(7)` are computed once, however often it is called.

use smallvec::SmallVec;

use super::Evaluator;
use crate::error::{Error, Result};
use crate::notation::check::{Call, Place};
use crate::notation::world::World;
use crate::outcome::{Odds, Value};

pub(in crate::notation) fn no_recursion() -> Error {
    Error::input("unsupported", "a definition cannot call itself")
        .with_hint("for play that goes on, use rounds or repeat")
}

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, place: Place) -> Result<Odds> {
        let function = &self.program.functions[call.function];
        if function.is_recursive {
            return Err(no_recursion());
        }
        // An argument that goes wrong counts only if it is read, as a `let` does.
        let arguments = call.arguments.iter().map(|argument| self.store.defer(self.value(*argument)));
        let arguments = arguments.collect::<Result<SmallVec<[Value; 4]>>>()?;
        for (parameter, argument) in function.parameters.iter().zip(&arguments) {
            self.bind(*parameter, *argument);
        }
        let body = self.program.arranged(self.program.body_of(call));
        self.remembered(body)
            .map_err(|error| self.program.called(error, self.checked.call_text(call, &arguments), place))
    }
}

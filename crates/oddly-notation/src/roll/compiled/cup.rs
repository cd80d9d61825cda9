//! Dice that a compiled roll changes in place. A stored pool would have to be hashed after every change.

use oddly_core::error::Result;
use oddly_core::outcome::{Hand, Store, Value};

use crate::fallen::Fallen;

#[derive(Clone)]
pub(super) struct Cup {
    pub fallen: Fallen,
    /// The value that the dice were loaded from, unless they have changed. It may be a single value, and no pool.
    loaded: Option<Value>,
}

impl Default for Cup {
    fn default() -> Cup {
        Cup::of(Fallen::plain(Hand::default()))
    }
}

impl Cup {
    pub fn of(fallen: Fallen) -> Cup {
        Cup { fallen, loaded: None }
    }

    #[inline]
    pub fn hand(&self) -> &Hand {
        &self.fallen.hand
    }

    /// From now on its single value is its total.
    #[inline]
    pub fn changing(&mut self) -> &mut Hand {
        self.loaded = None;
        self.fallen.worth = None;
        &mut self.fallen.hand
    }

    #[inline]
    pub fn emptied(&mut self) -> &mut Hand {
        self.changing().clear();
        &mut self.fallen.hand
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Cup) {
        self.fallen.hand.copy_from(other.hand());
        self.fallen.worth = other.fallen.worth;
        self.loaded = other.loaded;
    }

    #[inline]
    pub fn load(&mut self, value: Value, store: &Store) {
        self.emptied().add_each(value, 1, store);
        self.fallen.worth = store.worth(value);
        self.loaded = Some(value);
    }

    pub fn forget_value(&mut self) {
        self.loaded = None;
    }

    pub fn unload(&self, store: &Store) -> Result<Value> {
        self.loaded.map_or_else(|| store.pool_worth(self.hand(), self.fallen.worth.unwrap_or(Value::UNSET)), Ok)
    }
}

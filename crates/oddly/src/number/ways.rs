//! One weight that is exact for as long as all that went into it was.

use super::{Count, Weight, Wide};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ways {
    Exact(Count),
    Float(Wide),
}

impl Ways {
    pub const ONE: Ways = Ways::Exact(Count::ONE);

    pub fn wide(&self) -> Wide {
        match self {
            Ways::Exact(count) => count.wide(),
            Ways::Float(weight) => *weight,
        }
    }

    #[inline]
    pub fn times(&self, other: &Ways) -> Ways {
        match (self, other) {
            (Ways::Exact(a), Ways::Exact(b)) => Ways::Exact(a.times(b)),
            _ => Ways::Float(self.wide() * other.wide()),
        }
    }
}

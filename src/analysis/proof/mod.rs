//! Sets of requests as Boolean formulas, and the search for a request in one.
//!
//! A [`Space`] splits each fact into the classes that some policies can tell apart. A [`Reading`] runs the
//! pipeline over it, and gives a [`Formula`]: the requests that fail each check. A SAT solver then finds a
//! request in any combination of those sets, or proves that there is none.

mod approval;
mod circuit;
mod classes;
mod compared;
mod domain;
mod formula;
mod in_place;
mod prover;
mod reading;
mod shrink;
mod space;

pub use circuit::Bit;
pub use formula::{Failure, Formula, Outcome, outcome_of};
pub use reading::Reading;
pub use shrink::{shrink, shrink_roughly};
pub use space::Space;

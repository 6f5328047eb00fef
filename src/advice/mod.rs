//! Suggestions about one request: what change to it, or to the policy, would give it the other answer. The evaluator confirms each one.

mod loosen;
mod nearest;
mod variation;
mod vocabulary;

pub use loosen::{Traffic, loosen};
pub use nearest::{Advice, advise, involved};
pub use variation::Variation;
pub use vocabulary::Vocabulary;

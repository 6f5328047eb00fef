//! Suggestions about one request: what would let it in, or keep it out. The evaluator confirms each one.

mod nearest;
mod variation;
mod vocabulary;

pub use nearest::{Advice, advise, involved};
pub use variation::Variation;
pub use vocabulary::Vocabulary;

//! Pieces that every view is made of.

pub mod cursor;
pub mod facts;
pub mod field;
pub mod lines;
pub mod style;
pub mod trace;

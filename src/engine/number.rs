//! Numbers that compare exactly.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Serialize, Serializer};

/// A finite number. Whole numbers stay exact beyond 2⁵³, so two long account numbers never compare equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    nearest: f64,
    remainder: i64,
}

impl Number {
    /// `None` unless `value` is finite.
    pub fn from_f64(value: f64) -> Option<Self> {
        // Adding zero turns -0 into 0.
        value.is_finite().then_some(Self { nearest: value + 0.0, remainder: 0 })
    }

    /// Reads a decimal number, with or without a fraction or an exponent.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(whole) = text.parse::<u64>() {
            return Some(whole.into());
        }
        text.parse().ok().and_then(Self::from_whole).or_else(|| Self::from_f64(text.parse().ok()?))
    }

    /// `None` if `whole` is too large to hold exactly.
    #[inline(never)]
    pub fn from_whole(whole: i128) -> Option<Self> {
        let nearest = whole as f64;
        (whole.unsigned_abs() < 1 << 112).then(|| Self { nearest, remainder: (whole - nearest as i128) as i64 })
    }

    /// The nearest `f64`.
    pub fn as_f64(self) -> f64 {
        self.nearest
    }

    /// The number, if it is whole.
    pub fn as_whole(self) -> Option<i128> {
        let whole = self.nearest.fract() == 0.0 && self.nearest.abs() <= (1u128 << 112) as f64;
        whole.then(|| self.nearest as i128 + i128::from(self.remainder))
    }
}

impl From<u64> for Number {
    #[inline]
    fn from(whole: u64) -> Self {
        let exact = Self { nearest: whole as f64, remainder: 0 };
        if whole < 1 << 53 { exact } else { Self::from_whole(whole.into()).unwrap_or(exact) }
    }
}

impl Eq for Number {}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nearest.total_cmp(&other.nearest).then(self.remainder.cmp(&other.remainder))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.nearest.to_bits(), self.remainder).hash(state);
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_whole() {
            Some(whole) => whole.fmt(f),
            None => fmt::Debug::fmt(&self.nearest, f),
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.as_whole() {
            Some(whole) => serializer.serialize_i128(whole),
            None => serializer.serialize_f64(self.nearest),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_whole_numbers_stay_apart_and_print_as_written() {
        let [low, high] = ["9007199254740992", "9007199254740993"].map(|text| Number::parse(text).unwrap());
        assert!(low < high);
        assert_eq!(high.to_string(), "9007199254740993");
    }

    #[test]
    fn spellings_of_one_number_are_equal_and_words_are_not_numbers() {
        assert_eq!(Number::parse("4e3"), Number::parse("4000"));
        assert_eq!(Number::parse("-0.0"), Number::parse("0"));
        assert_eq!(["nan", "inf", "1e999", ""].map(Number::parse), [None; 4]);
    }
}

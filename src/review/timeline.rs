//! Counts over time, kept in bounded memory without knowing the period in advance.

use jiff::Timestamp;

const MOST_BINS: usize = 1024;

/// Bins of 2^`shift` seconds, in order. They widen when there are too many.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    shift: u32,
    bins: Vec<(i64, usize)>,
    /// The place after the bin that was last counted in.
    next: usize,
    pub period: Option<Period>,
}

/// The first and the last moment, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period(pub i64, pub i64);

impl Period {
    pub fn join(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(|a, b| Self(a.0.min(b.0), a.1.max(b.1)))
    }

    /// The two ends, to the minute in UTC.
    pub fn ends(self) -> [String; 2] {
        [self.0, self.1].map(|second| {
            Timestamp::from_second(second).map(|time| time.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default()
        })
    }
}

impl std::fmt::Display for Period {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.ends() {
            [first, last] if first == last => write!(f, "{first} UTC"),
            [first, last] => write!(f, "{first} to {last} UTC"),
        }
    }
}

impl Timeline {
    #[inline]
    pub fn add(&mut self, second: i64) {
        self.period = Period::join(self.period, Some(Period(second, second)));
        self.count(second >> self.shift, 1);
    }

    #[inline]
    fn count(&mut self, bin: i64, count: usize) {
        // Rows come in runs that are mostly in order.
        let is_after = |at: usize| self.bins.get(at).is_none_or(|(other, _)| *other > bin);
        if !is_after(self.next) || self.next > 0 && is_after(self.next - 1) {
            self.next = self.bins.partition_point(|(other, _)| *other <= bin);
        }
        match self.bins[..self.next].last_mut().filter(|(other, _)| *other == bin) {
            Some((_, sum)) => *sum += count,
            None => {
                self.bins.insert(self.next, (bin, count));
                self.next += 1;
            }
        }
        while self.bins.len() > MOST_BINS {
            self.widen();
        }
    }

    fn widen(&mut self) {
        self.shift += 1;
        self.bins.iter_mut().for_each(|(bin, _)| *bin >>= 1);
        self.bins.dedup_by(|(bin, count), (earlier, sum)| {
            *sum += if bin == earlier { *count } else { 0 };
            bin == earlier
        });
    }

    pub fn merge(&mut self, other: &Self) {
        self.period = Period::join(self.period, other.period);
        while self.shift < other.shift {
            self.widen();
        }
        other.bins.iter().for_each(|(bin, count)| self.count(bin >> (self.shift - other.shift), *count));
    }

    /// The counts in `columns` equal parts of a period. A bin that straddles two is shared between them.
    pub fn spread(&self, Period(first, last): Period, columns: usize) -> Vec<f64> {
        let mut heights = vec![0.0; columns];
        let Period(own_first, own_last) = self.period.unwrap_or(Period(first, last));
        let place = |second: i64| (second - first) as f64 / (last + 1 - first) as f64 * columns as f64;
        for (bin, count) in &self.bins {
            let (from, to) =
                (place((bin << self.shift).max(own_first)), place(((bin + 1) << self.shift).min(own_last + 1)));
            for (column, height) in heights.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize) {
                *height += *count as f64 * (to.min(column as f64 + 1.0) - from.max(column as f64)) / (to - from);
            }
        }
        heights
    }

    /// Any request at all shows as a bar, and none as a space.
    pub fn sparkline(&self, period: Option<Period>, columns: usize) -> String {
        let heights = period.map(|period| self.spread(period, columns)).unwrap_or_default();
        let top = heights.iter().copied().fold(0.0, f64::max);
        heights
            .iter()
            .map(|height| [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇'][((height / top * 7.0).ceil() as usize).min(7)])
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shape_does_not_depend_on_the_order_and_no_count_is_lost() {
        let seconds: Vec<i64> = (0..5000).map(|n| n * n - 1000).collect();
        let of = |seconds: &mut dyn Iterator<Item = &i64>| {
            seconds.fold(Timeline::default(), |mut timeline, second| {
                timeline.add(*second);
                timeline
            })
        };
        let (whole, mut parts) = (of(&mut seconds.iter()), of(&mut seconds[..10].iter()));
        parts.merge(&of(&mut seconds[10..].iter().rev()));
        assert_eq!(whole.bins, parts.bins);
        assert!((whole.spread(whole.period.unwrap(), 7).iter().sum::<f64>() - 5000.0).abs() < 1e-6);
    }
}

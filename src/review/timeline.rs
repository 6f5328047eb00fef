//! Counts over time, kept in bounded memory without knowing the period in advance.

use jiff::Timestamp;

/// Past this many moments, they are counted in bins.
const FEW: usize = 256;
const BINS: usize = 1024;

/// It is the same in whatever order the moments came.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// Each moment, until there are bins.
    seconds: Vec<i64>,
    /// A ring, so that the period can grow either way.
    bins: Option<Box<[u32; BINS]>>,
    /// A bin is 2^`shift` seconds, which is as few as the period allows.
    shift: u32,
    pub period: Option<Period>,
}

/// The first and the last moment, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period(pub i64, pub i64);

impl Period {
    pub fn join(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(|a, b| Self(a.0.min(b.0), a.1.max(b.1)))
    }

    fn fits(self, shift: u32) -> bool {
        (self.1 >> shift) - (self.0 >> shift) < BINS as i64
    }

    /// The two ends, to the minute in UTC.
    pub fn ends(self) -> [String; 2] {
        [self.0, self.1].map(|second| {
            Timestamp::from_second(second).map_or_default(|time| time.strftime("%Y-%m-%d %H:%M").to_string())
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
        self.cover(Some(Period(second, second)), self.seconds.len() == FEW);
        self.count(second, 1);
    }

    pub fn merge(&mut self, other: &Self) {
        self.cover(other.period, other.bins.is_some() || self.seconds.len() + other.seconds.len() > FEW);
        match (&mut self.bins, &other.bins) {
            (Some(own), Some(more)) if self.shift == other.shift => {
                own.iter_mut().zip(more.iter()).for_each(|(sum, count)| *sum = sum.saturating_add(*count));
            }
            _ => other.counts().for_each(|(second, count)| self.count(second, count)),
        }
    }

    /// Makes room for another period.
    #[inline]
    fn cover(&mut self, more: Option<Period>, needs_bins: bool) {
        let Some(period) = Period::join(self.period, more) else { return };
        let is_full = if self.bins.is_some() { !period.fits(self.shift) } else { needs_bins };
        if is_full {
            *self = self.binned(period);
        }
        self.period = Some(period);
    }

    #[cold]
    fn binned(&self, period: Period) -> Self {
        let shift = (0..i64::BITS).take_while(|shift| !period.fits(*shift)).count() as u32;
        let mut binned = Self { bins: Some(Box::new([0; BINS])), shift, ..Self::default() };
        self.counts().for_each(|(second, count)| binned.count(second, count));
        binned
    }

    /// The count is 1 unless there are bins.
    #[inline]
    fn count(&mut self, second: i64, count: u32) {
        match self.bins.as_mut().map(|bins| &mut bins[(second >> self.shift) as usize % BINS]) {
            Some(sum) => *sum = sum.saturating_add(count),
            None => self.seconds.push(second),
        }
    }

    /// The first second of each bin, and its count.
    fn counts(&self) -> impl Iterator<Item = (i64, u32)> {
        let bins = self.bins.iter().zip(self.period).flat_map(move |(bins, Period(first, last))| {
            (first >> self.shift..=last >> self.shift).map(move |bin| (bin << self.shift, bins[bin as usize % BINS]))
        });
        bins.chain(self.seconds.iter().map(|second| (*second, 1)))
    }

    /// The counts in `columns` equal parts of a period. A bin that straddles two is shared between them.
    pub fn spread(&self, Period(first, last): Period, columns: usize) -> Vec<f64> {
        let mut heights = vec![0.0; columns];
        let Period(own_first, own_last) = self.period.unwrap_or(Period(first, last));
        let place = |second: i64| (second - first) as f64 / (last + 1 - first) as f64 * columns as f64;
        let mut counts = Vec::from_iter(self.counts().filter(|(_, count)| *count > 0));
        // A sum of fractions depends on their order.
        counts.sort_unstable();
        for (start, count) in counts {
            let (from, to) = (place(start.max(own_first)), place((start + (1 << self.shift)).min(own_last + 1)));
            for (column, height) in heights.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize) {
                *height += f64::from(count) * (to.min(column as f64 + 1.0) - from.max(column as f64)) / (to - from);
            }
        }
        heights
    }

    /// Any request at all shows as a bar, and none as a space.
    pub fn sparkline(&self, period: Option<Period>, columns: usize) -> String {
        let heights = period.map_or_default(|period| self.spread(period, columns));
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
        let of = |seconds: &[i64]| {
            let mut timeline = Timeline::default();
            seconds.iter().for_each(|second| timeline.add(*second));
            timeline
        };
        let mut random = fastrand::Rng::with_seed(1);
        for length in [1, 10, FEW, FEW + 1, 2 * FEW, 5000].repeat(10) {
            let mut seconds: Vec<_> = (0..length as i64).map(|n| n * n - 1000).collect();
            let (whole, period) = (of(&seconds), Period(-1000, seconds[length - 1]));
            random.shuffle(&mut seconds);
            let mut parts = Timeline::default();
            seconds.chunks(random.usize(1..=length)).for_each(|part| parts.merge(&of(part)));
            assert_eq!((parts.shift, &parts.bins), (whole.shift, &whole.bins));
            assert_eq!((parts.period, parts.spread(period, 7)), (Some(period), whole.spread(period, 7)));
            assert!((whole.spread(period, 7).iter().sum::<f64>() - length as f64).abs() < 1e-6);
        }
    }

    #[test]
    fn an_outage_shows_as_a_gap() {
        let mut timeline = Timeline::default();
        (0..100_000).filter(|second| !(39_500..50_500).contains(second)).for_each(|second| timeline.add(second));
        assert_eq!(timeline.sparkline(timeline.period, 10), "▇▇▇▇ ▇▇▇▇▇");
    }
}

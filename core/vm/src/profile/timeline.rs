//! The heap's use over time, in a bounded number of samples that lose no peak.

use super::report::Sample;

const MAX_SAMPLES: usize = 500;

#[derive(Clone, Default)]
pub(super) struct Timeline {
    pub(super) samples: Vec<Sample>,
    /// Times that agree in all but so many low bits share a sample.
    coarseness: u32,
}

impl Timeline {
    pub(super) fn record(&mut self, time_ns: u64, used: u64, collections: u64) {
        self.add(Sample { time_ns, used, min: used, max: used, collections });
        while self.samples.len() > MAX_SAMPLES {
            self.coarseness += 1;
            std::mem::take(&mut self.samples).into_iter().for_each(|sample| self.add(sample));
        }
    }

    fn add(&mut self, next: Sample) {
        match self.samples.last_mut() {
            Some(last) if (last.time_ns ^ next.time_ns) >> self.coarseness == 0 => {
                let collections = last.collections + next.collections;
                *last =
                    Sample { min: last.min.min(next.min), max: last.max.max(next.max), collections, ..next };
            }
            _ => self.samples.push(next),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_its_extremes_and_its_collections() {
        let mut timeline = Timeline::default();
        for step in 0..100_000 {
            timeline.record(step * step, if step == 777 { 9999 } else { 10 + step % 50 }, step % 2);
        }
        let samples = &timeline.samples;
        assert!((MAX_SAMPLES / 2..=MAX_SAMPLES).contains(&samples.len()));
        assert!(samples.is_sorted_by(|a, b| a.time_ns < b.time_ns));
        assert_eq!(samples.iter().map(|it| it.max).max(), Some(9999));
        assert_eq!(samples.iter().map(|it| it.min).min(), Some(10));
        assert_eq!(samples.iter().map(|it| it.collections).sum::<u64>(), 50_000);
    }
}

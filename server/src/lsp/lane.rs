//! A thread that owns some state and does jobs on it, in the order they were queued.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

/// Shorter than the time between two keys.
const PAUSE: Duration = Duration::from_millis(10);

type Job<S> = Box<dyn FnOnce(&mut S) + Send>;

pub struct Lane<S> {
    jobs: Sender<Job<S>>,
}

impl<S> Clone for Lane<S> {
    fn clone(&self) -> Self {
        Self { jobs: self.jobs.clone() }
    }
}

impl<S: 'static> Lane<S> {
    /// `when_idle` runs each time the queue has been emptied. A job that panics harms no other.
    pub fn spawn(name: &str, state: impl FnOnce(Self) -> S + Send + 'static, when_idle: fn(&mut S)) -> Self {
        Self::spawn_tidy(name, state, when_idle, |_| {})
    }

    /// As `spawn`. `tidy` runs once the queue has stayed empty for a moment, when nobody waits for an answer.
    pub fn spawn_tidy(
        name: &str,
        state: impl FnOnce(Self) -> S + Send + 'static,
        when_idle: fn(&mut S),
        tidy: fn(&mut S),
    ) -> Self {
        let (jobs, queue) = mpsc::channel::<Job<S>>();
        let lane = Self { jobs };
        let own = lane.clone();
        let work = move || {
            let mut state = state(own);
            while let Ok(first) = queue.recv_timeout(PAUSE).or_else(|_| {
                tidy(&mut state);
                queue.recv()
            }) {
                for job in std::iter::once(first).chain(queue.try_iter()).chain([Box::new(when_idle) as _]) {
                    // The panic hook has already logged it.
                    let _ = catch_unwind(AssertUnwindSafe(|| job(&mut state)));
                }
            }
        };
        std::thread::Builder::new()
            .name(name.to_owned())
            .stack_size(crate::STACK_BYTES)
            .spawn(work)
            .expect("the system refused to start a thread");
        lane
    }

    pub fn queue(&self, job: impl FnOnce(&mut S) + Send + 'static) {
        // The thread lives as long as any sender does.
        let _ = self.jobs.send(Box::new(job));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_only_its_own_job() {
        let lane = Lane::spawn("test", |_| Vec::new(), |_| {});
        let (result, done) = mpsc::channel();
        lane.queue(|seen| seen.push(1));
        lane.queue(|_| panic!("on purpose"));
        lane.queue(|seen| seen.push(2));
        lane.queue(move |seen| result.send(seen.clone()).unwrap());
        assert_eq!(done.recv().unwrap(), [1, 2]);
    }
}

//! Runs closures on scoped threads.

use crate::error::Result;

/// Runs `first` and `second` concurrently. It does not use the plugin thread pool, since either
/// closure may block on that pool.
pub fn join_threads<A: Send, B>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B,
) -> (A, B) {
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

/// Runs `operation` on all `items` concurrently, with one thread for each.
pub fn map_on_threads<I: Send, T: Send>(
    items: &mut [I],
    operation: impl Fn(&mut I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            items.iter_mut().map(|item| scope.spawn(|| operation(item))).collect();
        threads.into_iter().map(|thread| thread.join().expect("a worker does not panic")).collect()
    })
}

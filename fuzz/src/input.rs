//! Converts the fuzzer's bytes to texts, and runs a check on them with a CPU time limit.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use cpu_time::ThreadTime;
use fastrand::Rng;

const LARGE_INPUT_BYTES: usize = 64 << 10;
const MAX_CPU_TIME: Duration = Duration::from_secs(1);
/// One input in this many is also enlarged. A large input costs as much as hundreds of small ones.
const LARGE_INPUT_INTERVAL: u32 = 1024;
/// Native stack frames are larger than those in the sandbox, whose stack is 16 MB.
const STACK_BYTES: usize = 64 << 20;

/// Runs `check` on `data` as text, and occasionally also on an enlarged copy of that text.
pub fn run_check(data: &[u8], check: fn(&str)) {
    let text = String::from_utf8_lossy(data);
    run_with_time_limit(&text, check);
    let mut rng = create_seeded_rng(&text);
    if rng.u32(..LARGE_INPUT_INTERVAL) == 0 {
        let large_text = enlarge_text(&text, &mut rng);
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn(move || run_with_time_limit(&large_text, check)).unwrap().join().unwrap();
    }
}

/// The seed is a hash of `text`, so that a failure is reproducible from the input alone.
pub fn create_seeded_rng(text: &str) -> Rng {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    Rng::with_seed(hasher.finish())
}

/// Measures CPU time and not wall-clock time, so that a busy machine causes no failure.
fn run_with_time_limit(text: &str, check: fn(&str)) {
    let start = ThreadTime::now();
    check(text);
    let cpu_time = start.elapsed();
    assert!(
        cpu_time < MAX_CPU_TIME,
        "an input of {} bytes took {cpu_time:?} of CPU time; the limit is {MAX_CPU_TIME:?}",
        text.len()
    );
}

/// Repeats two short substrings of `text` the same number of times, up to [`LARGE_INPUT_BYTES`].
/// That produces both long sequences and deep nesting.
fn enlarge_text(text: &str, rng: &mut Rng) -> String {
    let (prefix, rest) = split_randomly(text, text.len(), rng);
    let (opener, rest) = split_randomly(rest, 24, rng);
    let (middle, rest) = split_randomly(rest, text.len() / 4, rng);
    let (closer, suffix) = split_randomly(rest, 8, rng);
    let count = LARGE_INPUT_BYTES.saturating_sub(text.len()) / (opener.len() + closer.len()).max(1);
    // The fuzzer saves only `text`, which does not show why the enlarged text failed.
    if std::env::var_os("FUZZ_SHOW").is_some() {
        eprintln!(
            "{prefix:?} + {opener:?} * {count} + {middle:?} + {closer:?} * {count} + {suffix:?}"
        );
    }
    [prefix, &opener.repeat(count), middle, &closer.repeat(count), suffix].concat()
}

/// Splits `text` at a random character boundary that is at most `max_offset`.
fn split_randomly<'a>(text: &'a str, max_offset: usize, rng: &mut Rng) -> (&'a str, &'a str) {
    text.split_at(text.floor_char_boundary(rng.usize(..=max_offset)))
}

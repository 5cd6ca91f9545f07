//! The environment of a plugin instance: its imports, its WASI context, and the enforcement of its
//! limits.

use std::sync::LazyLock;
use std::time::Duration;

use wasmtime::component::{HasSelf, Linker, Resource, ResourceTable};
use wasmtime::{Engine, ResourceLimiter, Store, Trap, bail};
use wasmtime_wasi::p2::DynPollable;
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{
    Deterministic, HostMonotonicClock, HostWallClock, WasiCtx, WasiCtxView, WasiView,
};

use crate::bindings::AnyPlugin;
use crate::engine::{EPOCH_INTERVAL, ON_DEMAND_ENGINE, POOLING_ENGINE};
use crate::limits::{
    Limits, MAX_CORE_INSTANCES, MAX_MEMORIES, MAX_RESOURCE_HANDLES, MAX_TABLE_ELEMENTS, MAX_TABLES,
};
use crate::open_report::OpenReport;

const MAX_STDERR_BYTES: usize = 64 << 10;
/// The limit on the part of a plugin's stderr that an error message includes.
const MAX_STDERR_EXCERPT_CHARACTERS: usize = 300;
/// Keeps the deadline from overflowing when wasmtime adds it to the current epoch.
const MAX_DEADLINE_EPOCHS: f64 = 1e15;
/// The version must be the one that wasmtime-wasi links. Imports of any 0.2 version resolve to it.
const MONOTONIC_CLOCK_INTERFACE: &str = "wasi:clocks/monotonic-clock@0.2.12";

/// The fixed bytes that the random number generators of every instance return, in a cycle.
static RANDOM_BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut bytes = vec![0; 4096];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    bytes
});

pub(crate) static ON_DEMAND_LINKER: LazyLock<Linker<Sandbox>> =
    LazyLock::new(|| create_linker(&ON_DEMAND_ENGINE).expect("the import names are unique"));
pub(crate) static POOLING_LINKER: LazyLock<Linker<Sandbox>> =
    LazyLock::new(|| create_linker(&POOLING_ENGINE).expect("the import names are unique"));

fn create_linker(engine: &Engine) -> wasmtime::Result<Linker<Sandbox>> {
    let mut linker = Linker::new(engine);
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
    AnyPlugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |sandbox| sandbox)?;
    // An epoch deadline cannot interrupt a host call that blocks, so creating a timer traps.
    let mut clock = linker.allow_shadowing(true).instance(MONOTONIC_CLOCK_INTERFACE)?;
    for name in ["subscribe-duration", "subscribe-instant"] {
        clock.func_wrap(name, |_, (_,): (u64,)| -> wasmtime::Result<(Resource<DynPollable>,)> {
            bail!("tried to sleep, which the sandbox does not allow")
        })?;
    }
    Ok(linker)
}

/// The host's state for one plugin instance: the data of its wasmtime `Store`.
pub(crate) struct Sandbox {
    wasi: WasiCtx,
    resources: ResourceTable,
    stderr: MemoryOutputPipe,
    limits: Limits,
    /// The timeout of the current call.
    timeout_seconds: f64,
    /// The total size of the instance's linear memories.
    pub memory_bytes: u64,
    /// The report that the current call is parsing.
    pub report: Option<OpenReport>,
}

impl Sandbox {
    /// The store grants no directories, environment variables, arguments or network access. Its
    /// clocks and random numbers are fixed, so that a plugin's results are deterministic.
    pub fn create_store(engine: &Engine, limits: Limits) -> Store<Self> {
        let stderr = MemoryOutputPipe::new(MAX_STDERR_BYTES);
        let wasi = WasiCtx::builder()
            .stderr(stderr.clone())
            .wall_clock(FixedClock)
            .monotonic_clock(FixedClock)
            .secure_random(Deterministic::new(RANDOM_BYTES.clone()))
            .insecure_random(Deterministic::new(RANDOM_BYTES.clone()))
            .insecure_random_seed(0)
            .max_random_size(1 << 20)
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let mut resources = ResourceTable::new();
        resources.set_max_capacity(MAX_RESOURCE_HANDLES);
        let sandbox = Self {
            wasi,
            resources,
            stderr,
            limits,
            timeout_seconds: 0.0,
            memory_bytes: 0,
            report: None,
        };
        let mut store = Store::new(engine, sandbox);
        store.limiter(|sandbox| sandbox);
        store.set_hostcall_fuel(limits.compute_max_result_bytes());
        store
    }

    /// Starts the timeout for a call that processes `input_bytes` of input.
    pub fn reset_deadline(store: &mut Store<Self>, input_bytes: u64) {
        let timeout_seconds = store.data().limits.compute_timeout_seconds(input_bytes);
        store.data_mut().timeout_seconds = timeout_seconds;
        let epoch_count = (timeout_seconds / EPOCH_INTERVAL.as_secs_f64()).min(MAX_DEADLINE_EPOCHS);
        // The current epoch may be about to end, so it does not count.
        store.set_epoch_deadline(epoch_count.ceil() as u64 + 1);
    }

    /// Describes the cause of a failed call, followed by the start of the plugin's stderr.
    pub fn describe_error(&self, error: &wasmtime::Error) -> String {
        let cause = self.describe_cause(error);
        let excerpt = self.build_stderr_excerpt();
        if excerpt.is_empty() { cause } else { format!("{cause}, with stderr \"{excerpt}\"") }
    }

    fn describe_cause(&self, error: &wasmtime::Error) -> String {
        match error.downcast_ref::<Trap>() {
            Some(Trap::Interrupt) => format!(
                "timed out after {:.0} s (raise limits.plugin_seconds)",
                self.timeout_seconds
            ),
            Some(Trap::HostcallFuelExhausted) => format!(
                "the result is larger than {} bytes (raise limits.plugin_memory_bytes)",
                self.limits.compute_max_result_bytes()
            ),
            Some(Trap::StackOverflow) => "stack overflow".into(),
            // A guest's own stack is in its linear memory, so an overflow of it traps this way.
            Some(Trap::MemoryOutOfBounds) => "stack overflow or out-of-bounds memory access".into(),
            Some(Trap::UnreachableCodeReached) => "panicked or aborted".into(),
            _ if is_mmap_out_of_memory(error) => {
                "cannot reserve 4 GiB of address space for the plugin's memory (raise `ulimit -v`)"
                    .into()
            }
            _ => error.root_cause().to_string(),
        }
    }

    /// Returns the start of stderr on one line, without Rust's note about `RUST_BACKTRACE`.
    fn build_stderr_excerpt(&self) -> String {
        let stderr = self.stderr.contents();
        let stderr = String::from_utf8_lossy(&stderr);
        let words: Vec<&str> = stderr
            .lines()
            .filter(|line| !line.contains("RUST_BACKTRACE"))
            .flat_map(str::split_whitespace)
            .collect();
        words.join(" ").chars().take(MAX_STDERR_EXCERPT_CHARACTERS).collect()
    }
}

/// wasmtime maps linear memory through rustix, and passes on rustix's error.
#[cfg(unix)]
fn is_mmap_out_of_memory(error: &wasmtime::Error) -> bool {
    error.downcast_ref::<rustix::io::Errno>() == Some(&rustix::io::Errno::NOMEM)
}

#[cfg(not(unix))]
fn is_mmap_out_of_memory(_error: &wasmtime::Error) -> bool {
    false
}

impl WasiView for Sandbox {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.resources }
    }
}

impl ResourceLimiter for Sandbox {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.memory_bytes = self.memory_bytes.saturating_add((desired - current) as u64);
        let max_memory_bytes = self.limits.max_memory_bytes;
        if self.memory_bytes > max_memory_bytes {
            bail!(
                "requested more than {max_memory_bytes} bytes of memory (raise limits.plugin_memory_bytes)"
            );
        }
        Ok(true)
    }

    fn table_growing(
        &mut self,
        _current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }

    fn instances(&self) -> usize {
        MAX_CORE_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        MAX_TABLES as usize
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES as usize
    }
}

/// A clock that always reads zero.
struct FixedClock;

impl HostWallClock for FixedClock {
    fn resolution(&self) -> Duration {
        Duration::from_secs(1)
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }
}

impl HostMonotonicClock for FixedClock {
    fn resolution(&self) -> u64 {
        1
    }

    fn now(&self) -> u64 {
        0
    }
}

//! The wasmtime engines and their configuration, which the build script of `crapgate-builtins` shares
//! with the binary.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;
use std::time::Duration;

use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

use crate::limits::{MAX_CORE_INSTANCES, MAX_MEMORIES, MAX_TABLE_ELEMENTS, MAX_TABLES};

/// Enough for a recursive parser at ten times the nesting depth that the documentation guarantees.
const WASM_STACK_BYTES: usize = 16 << 20;

/// The minimum stack size of a thread that calls a plugin. Plugins run on the caller's stack.
pub const THREAD_STACK_BYTES: usize = WASM_STACK_BYTES + (8 << 20);

/// How much of each pooled memory and table stays resident between instances. It also limits the
/// size of an instance's metadata.
const POOL_SLOT_BYTES: usize = 32 << 20;

/// The interval between epoch increments, and so the resolution of a plugin's timeout.
pub(crate) const EPOCH_INTERVAL: Duration = Duration::from_millis(100);

/// The engine that allocates each instance on demand. It is created on first use, so a run in which
/// every result is cached never creates it.
pub(crate) static ON_DEMAND_ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let engine = Engine::new(&build_config()).expect("the configuration is valid");
    spawn_epoch_timer(engine.clone());
    engine
});

/// The engine for plugins that get a new instance for each call. Its pooling allocator resets the
/// pages that one instance wrote and reuses them for the next, which avoids their page faults. That
/// needs Linux 6.7 and a large address space; without them, this is `ON_DEMAND_ENGINE`.
pub(crate) static POOLING_ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let Ok(engine) = Engine::new(build_config().allocation_strategy(build_pool_config())) else {
        return ON_DEMAND_ENGINE.clone();
    };
    spawn_epoch_timer(engine.clone());
    engine
});

fn spawn_epoch_timer(engine: Engine) {
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(EPOCH_INTERVAL);
            engine.increment_epoch();
        }
    });
}

fn build_config() -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(WASM_STACK_BYTES)
        .async_stack_size(THREAD_STACK_BYTES)
        .relaxed_simd_deterministic(true)
        .cranelift_nan_canonicalization(true)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        // Only Windows needs unwind information, and registering it slows every load.
        .native_unwind_info(cfg!(windows));
    config
}

fn build_pool_config() -> PoolingAllocationConfig {
    // When every slot is in use, `Plugin::instantiate` falls back to `ON_DEMAND_ENGINE`.
    let slot_count = std::thread::available_parallelism().map_or(1, usize::from) as u32;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(slot_count)
        .total_core_instances(slot_count * MAX_CORE_INSTANCES)
        .total_memories(slot_count * MAX_MEMORIES)
        .total_tables(slot_count * MAX_TABLES)
        .total_stacks(0)
        .max_memories_per_module(MAX_MEMORIES)
        .max_tables_per_module(MAX_TABLES)
        .table_elements(MAX_TABLE_ELEMENTS)
        .max_core_instance_size(POOL_SLOT_BYTES)
        .max_component_instance_size(POOL_SLOT_BYTES)
        .linear_memory_keep_resident(POOL_SLOT_BYTES)
        .table_keep_resident(POOL_SLOT_BYTES)
        .pagemap_scan(Enabled::Yes);
    pool
}

/// Creates an engine that compiles for the baseline CPU of the triple `target`.
fn create_baseline_engine(target: &str) -> wasmtime::Result<Engine> {
    let mut config = build_config();
    // Setting a target disables the detection of this machine's CPU features.
    config.target(target)?.native_unwind_info(target.contains("windows"));
    if target.starts_with("x86_64") {
        for feature in ["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"] {
            // SAFETY: wasmtime checks these features against the CPU before it loads the code.
            unsafe { config.cranelift_flag_enable(feature) };
        }
    }
    Engine::new(&config)
}

/// Compiles `component` to machine code for the baseline CPU of the triple `target`. For x86-64, the
/// baseline is x86-64-v2.
pub fn precompile_component(component: &[u8], target: &str) -> Result<Vec<u8>, String> {
    create_baseline_engine(target)
        .and_then(|engine| engine.precompile_component(component))
        .map_err(|error| format!("{error:#}"))
}

/// Returns a cache key that changes whenever earlier output of [`precompile_component`] for `target`
/// would fail to load.
pub fn compute_compatibility_key(target: &str) -> Result<u64, String> {
    let engine = create_baseline_engine(target).map_err(|error| format!("{error:#}"))?;
    Ok(hash_engine_settings(&engine))
}

/// Like [`compute_compatibility_key`], but for the output of [`crate::compile_component`], which uses
/// all of this machine's CPU features.
pub fn compute_native_compatibility_key() -> u64 {
    hash_engine_settings(&ON_DEMAND_ENGINE)
}

fn hash_engine_settings(engine: &Engine) -> u64 {
    let mut hasher = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut hasher);
    hasher.finish()
}

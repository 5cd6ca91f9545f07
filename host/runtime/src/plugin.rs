//! Calls a plugin's exports, and manages its instances.

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock};

use crapgate_core::analysis::Analysis;
use crapgate_core::coverage::ReportMetadata;
use crapgate_core::identity::PluginIdentity;
use crapgate_core::syntax::{MutationSite, Outline, Words};
use crapgate_core::test_results::TestRun;
use wasmtime::component::{Instance, InstancePre};
use wasmtime::{PoolConcurrencyLimitError, Store};

use crate::analysis::validate_analysis;
use crate::bindings::exports::crapgate::plugin::{
    analyzer, contexts, lane, lexicon, mutation, outline, test_results,
};
use crate::limits::Limits;
use crate::load::link_component;
use crate::open_report::{CoverageSink, OpenReport, ReportInput};
use crate::optional::{validate_mutation_sites, validate_outline, validate_words};
use crate::reports::{convert_report, convert_test_run};
use crate::sandbox::{ON_DEMAND_LINKER, POOLING_LINKER, Sandbox};

/// Linear memory never shrinks, so an instance that has grown beyond this size is not reused.
const MAX_REUSED_INSTANCE_BYTES: u64 = 96 << 20;

#[derive(Debug, thiserror::Error)]
pub enum PluginError {
    /// The plugin could not be loaded, trapped, exceeded a limit or violated the contract.
    #[error("plugin {plugin} failed: {reason}")]
    Failed { plugin: String, reason: String },
    #[error("plugin {plugin} lacks the optional interface `{interface}`")]
    MissingInterface { plugin: String, interface: &'static str },
    /// The input is unreadable or malformed.
    #[error("{0}")]
    InvalidInput(String),
}

/// A file to analyze. Its `text` must have LF line endings and be shorter than 4 GB.
pub type Source = analyzer::Source;

/// Returns a plugin's machine code. It is called when the plugin is first instantiated.
pub type CodeLoader = Box<dyn Fn() -> Result<Cow<'static, [u8]>, String> + Send + Sync>;

/// A component that is linked on first use. A link error is cached too.
type LinkedComponent = OnceLock<Result<InstancePre<Sandbox>, String>>;

/// Selects the engine that an instance is created in. See the `engine` module.
#[derive(Clone, Copy)]
enum Allocator {
    OnDemand,
    Pooling,
}

/// An analyzer or a report parser. Several threads may call it at once; each call has its own instance.
pub struct Plugin {
    pub identity: PluginIdentity,
    pub is_builtin: bool,
    limits: Limits,
    load_code: CodeLoader,
    on_demand_component: LinkedComponent,
    pooling_component: LinkedComponent,
    /// Always empty unless `is_builtin`.
    idle_instances: Mutex<Vec<(Store<Sandbox>, Instance)>>,
}

/// Looks up the exported interface `$interface` in `$instance`.
macro_rules! load_interface {
    ($interface:ident, $store:expr, $instance:expr) => {
        $interface::GuestIndices::new(&$instance.instance_pre(&*$store))?
            .load(&mut *$store, $instance)?
    };
}

impl Plugin {
    /// Loads no code until the first call. If `is_builtin`, the plugin is trusted to keep no state
    /// between files, and its instances are reused. Otherwise each call gets a new instance.
    ///
    /// # Safety
    /// `load_code` must return the output of [`crate::compile_component`] or
    /// [`crate::precompile_component`] for the component that `identity` describes. The result is
    /// executed as native code.
    pub unsafe fn new(
        identity: PluginIdentity,
        is_builtin: bool,
        load_code: CodeLoader,
        limits: Limits,
    ) -> Self {
        Self {
            identity,
            is_builtin,
            limits,
            load_code,
            on_demand_component: OnceLock::new(),
            pooling_component: OnceLock::new(),
            idle_instances: Mutex::default(),
        }
    }

    pub fn analyze_source(&self, source: &Source) -> Result<Analysis, PluginError> {
        self.call_with_source("analyzer", source, validate_analysis, |store, instance| {
            load_interface!(analyzer, store, instance).call_analyze(store, source)
        })
    }

    pub fn extract_outline(&self, source: &Source) -> Result<Outline, PluginError> {
        self.call_with_source("outline", source, validate_outline, |store, instance| {
            load_interface!(outline, store, instance).call_outline(store, source)
        })
    }

    pub fn extract_words(&self, source: &Source) -> Result<Words, PluginError> {
        self.call_with_source("lexicon", source, validate_words, |store, instance| {
            load_interface!(lexicon, store, instance).call_words(store, source)
        })
    }

    pub fn find_mutation_sites(&self, source: &Source) -> Result<Vec<MutationSite>, PluginError> {
        self.call_with_source("mutation", source, validate_mutation_sites, |store, instance| {
            load_interface!(mutation, store, instance).call_sites(store, source)
        })
    }

    /// Whether a report whose first bytes are `head` is in this plugin's format.
    pub fn recognizes_report(&self, head: &[u8]) -> Result<bool, PluginError> {
        self.call_in_sandbox(0, |store, instance| {
            if self.identity.coverage_format.is_some() {
                load_interface!(lane, store, instance).call_recognizes(store, head)
            } else {
                load_interface!(test_results, store, instance).call_recognizes(store, head)
            }
        })
    }

    /// Passes each source file's coverage to `sink`, and returns the report's metadata.
    pub fn parse_coverage(
        &self,
        input: ReportInput,
        sink: CoverageSink,
    ) -> Result<ReportMetadata, PluginError> {
        let report = self.call_with_report(input, Some(sink), |store, instance| {
            load_interface!(lane, store, instance).call_parse(store)
        })?;
        Ok(convert_report(report))
    }

    /// Returns `(path, line, tests)` for each line that a test executed, in the report's files whose
    /// last path segment is `file_name`. `path` is exactly as the report has it.
    pub fn parse_tests_by_line(
        &self,
        input: ReportInput,
        file_name: &str,
    ) -> Result<Vec<(String, u32, Vec<String>)>, PluginError> {
        self.require_interface("contexts")?;
        let entries = self.call_with_report(input, None, |store, instance| {
            load_interface!(contexts, store, instance).call_tests_by_line(store, file_name)
        })?;
        Ok(entries.into_iter().map(|entry| (entry.path, entry.line, entry.tests)).collect())
    }

    /// Calls `declared-prefix` on `head`, the start of a source file or a manifest. The result is the
    /// package or module path that the file declares.
    pub fn find_declared_prefix(&self, head: &str) -> Result<Option<String>, PluginError> {
        self.call_in_sandbox(0, |store, instance| {
            load_interface!(lane, store, instance).call_declared_prefix(store, head)
        })
    }

    pub fn parse_test_results(&self, input: ReportInput) -> Result<TestRun, PluginError> {
        let test_run = self.call_with_report(input, None, |store, instance| {
            load_interface!(test_results, store, instance).call_parse(store)
        })?;
        Ok(convert_test_run(test_run))
    }

    fn require_interface(&self, interface: &'static str) -> Result<(), PluginError> {
        if !self.identity.exports_interface(interface) {
            return Err(PluginError::MissingInterface { plugin: self.format_label(), interface });
        }
        Ok(())
    }

    /// Runs `call_export`, which calls a function of `interface`, and checks its result against
    /// `source` with `validate_result`.
    fn call_with_source<Raw, Validated>(
        &self,
        interface: &'static str,
        source: &Source,
        validate_result: fn(Raw, &str) -> Result<Validated, String>,
        call_export: impl FnOnce(&mut Store<Sandbox>, &Instance) -> wasmtime::Result<Raw>,
    ) -> Result<Validated, PluginError> {
        self.require_interface(interface)?;
        let raw_result = self.call_in_sandbox(source.text.len() as u64, call_export)?;
        validate_result(raw_result, &source.text).map_err(|reason| self.create_failure(reason))
    }

    /// Runs `call_export`, during which the plugin can read `input` and emit to `sink`.
    fn call_with_report<T>(
        &self,
        input: ReportInput,
        sink: Option<CoverageSink>,
        call_export: impl FnOnce(&mut Store<Sandbox>, &Instance) -> wasmtime::Result<Result<T, String>>,
    ) -> Result<T, PluginError> {
        let parse_result = self.call_in_sandbox(input.size_bytes, |store, instance| {
            store.data_mut().report = Some(OpenReport::new(input, sink));
            let call_result = call_export(store, instance);
            // A read error traps the plugin, but must be reported as an error in the input.
            match store.data_mut().report.take().and_then(|report| report.read_error) {
                Some(read_error) => Ok(Err(read_error.to_string())),
                None => call_result,
            }
        })?;
        parse_result.map_err(PluginError::InvalidInput)
    }

    /// Runs `call_export` on an idle or a new instance, with a timeout that depends on `input_bytes`.
    /// If it fails, the instance is dropped, so that the next call starts from a clean state.
    fn call_in_sandbox<T>(
        &self,
        input_bytes: u64,
        call_export: impl FnOnce(&mut Store<Sandbox>, &Instance) -> wasmtime::Result<T>,
    ) -> Result<T, PluginError> {
        let idle_instance = self.idle_instances.lock().expect("the mutex is not poisoned").pop();
        let (mut store, instance) = match idle_instance {
            Some(idle_instance) => idle_instance,
            None if self.is_builtin => self.instantiate(Allocator::OnDemand)?,
            None => self.instantiate(Allocator::Pooling)?,
        };
        Sandbox::reset_deadline(&mut store, input_bytes);
        let result = call_export(&mut store, &instance)
            .map_err(|error| self.create_failure(store.data().describe_error(&error)))?;
        if self.is_builtin && store.data().memory_bytes <= MAX_REUSED_INSTANCE_BYTES {
            self.idle_instances.lock().expect("the mutex is not poisoned").push((store, instance));
        }
        Ok(result)
    }

    fn instantiate(&self, allocator: Allocator) -> Result<(Store<Sandbox>, Instance), PluginError> {
        let (component, linker) = match allocator {
            Allocator::OnDemand => (&self.on_demand_component, &ON_DEMAND_LINKER),
            Allocator::Pooling => (&self.pooling_component, &POOLING_LINKER),
        };
        let link_result = component.get_or_init(|| {
            // SAFETY: the caller of `new` guarantees that `load_code` returns valid machine code.
            unsafe { link_component(linker, &(self.load_code)()?) }
        });
        let linked = link_result.as_ref().map_err(|reason| self.create_failure(reason.clone()))?;
        let mut store = Sandbox::create_store(linked.engine(), self.limits);
        Sandbox::reset_deadline(&mut store, 0);
        match linked.instantiate(&mut store) {
            Ok(instance) => Ok((store, instance)),
            // A server has a thread pool for each open project, and they share one instance pool.
            Err(error) if error.is::<PoolConcurrencyLimitError>() => {
                self.instantiate(Allocator::OnDemand)
            }
            Err(error) => Err(self.create_failure(store.data().describe_error(&error))),
        }
    }

    fn create_failure(&self, reason: String) -> PluginError {
        PluginError::Failed { plugin: self.format_label(), reason }
    }

    fn format_label(&self) -> String {
        format!("{} {}", self.identity.name, self.identity.version)
    }
}

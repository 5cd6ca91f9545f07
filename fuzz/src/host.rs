//! Includes the host's validation of an analyzer's results, and provides the runtime types that it
//! imports. They call the analyzer natively instead of through wasmtime.

#[path = "../../host/runtime/src/analysis.rs"]
pub mod analysis;
#[path = "../../host/app/src/plugin/conformance/optional.rs"]
pub mod conformance;
#[path = "../../host/runtime/src/optional.rs"]
mod optional;

use crapgate_core::syntax::{MutationSite, Outline, Words};
pub use crapgate_sdk::source::Source;
use crapgate_sdk::{Analyzer, identity, lexicon, mutation, outline};

/// Exports the SDK's types under the module paths of the runtime's generated bindings.
pub mod bindings {
    pub mod crapgate {
        pub mod plugin {
            pub use crapgate_sdk::source as source_types;
        }
    }

    pub mod exports {
        pub mod crapgate {
            pub mod plugin {
                pub use crapgate_sdk::{lexicon, mutation, outline};
            }
        }
    }
}

#[derive(Debug)]
#[allow(
    dead_code,
    reason = "the included files use the variants, and only `Debug` reads the fields"
)]
pub enum PluginError {
    Failed { plugin: String, reason: String },
    MissingInterface {},
}

/// The subset of the runtime's `Plugin` that the included files use.
pub struct Plugin {
    pub identity: identity::Plugin,
    outline: fn(Source) -> outline::Parts,
    words: fn(Source) -> lexicon::Vocabulary,
    sites: fn(Source) -> Vec<mutation::Site>,
}

impl Plugin {
    pub fn from_analyzer<A: Analyzer>() -> Self {
        Self {
            identity: identity::Plugin {
                name: A::NAME.into(),
                version: A::VERSION.into(),
                languages: A::languages(),
                format: None,
            },
            outline: <A as outline::Guest>::outline,
            words: <A as lexicon::Guest>::words,
            sites: <A as mutation::Guest>::sites,
        }
    }

    pub fn extract_outline(&self, source: &Source) -> Result<Outline, PluginError> {
        self.convert_error(optional::validate_outline((self.outline)(source.clone()), &source.text))
    }

    pub fn extract_words(&self, source: &Source) -> Result<Words, PluginError> {
        self.convert_error(optional::validate_words((self.words)(source.clone()), &source.text))
    }

    pub fn find_mutation_sites(&self, source: &Source) -> Result<Vec<MutationSite>, PluginError> {
        self.convert_error(optional::validate_mutation_sites(
            (self.sites)(source.clone()),
            &source.text,
        ))
    }

    fn convert_error<T>(&self, result: Result<T, String>) -> Result<T, PluginError> {
        result.map_err(|reason| PluginError::Failed { plugin: self.identity.name.clone(), reason })
    }
}

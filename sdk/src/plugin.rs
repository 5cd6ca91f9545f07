//! The traits for the three kinds of plugin. Implement one and pass the type to its `export_`
//! macro.

use crate::bindings::{analyzer, contexts, lane, test_results};
use crate::count::{Reading, Wanted};
use crate::coverage::Report;
use crate::identity::Language;
use crate::report::Input;
use crate::source::{Analysis, Source};
use crate::tests::TestRun;
use crate::{LineTests, lexicon, mutation, outline};

/// A plugin that finds and measures functions in source text. Export it with
/// [`export_analyzer!`](crate::export_analyzer).
pub trait Analyzer {
    /// The plugin's name.
    const NAME: &str;
    /// The plugin's version.
    const VERSION: &str;

    /// Returns the languages that the plugin analyzes.
    fn languages() -> Vec<Language>;
    /// Analyzes `source`. This one method serves every interface: pass `wanted` to
    /// [`Counter::new`](crate::count::Counter::new), and the counter records what that interface
    /// needs.
    fn analyze(source: &Source, wanted: Wanted) -> Reading;
}

/// A plugin that parses a coverage format. Export it with [`export_lane!`](crate::export_lane).
pub trait Lane {
    /// The name of the plugin and of its format. A config may give it as a lane's `parser`.
    const NAME: &str;
    /// The plugin's version.
    const VERSION: &str;

    /// Returns true if `head`, the first 64 KiB of a file at most, is in this format.
    fn recognizes(head: &str) -> bool;
    /// Parses `input` and calls [`crate::report::emit`] for each source file. An error describes
    /// what is malformed and where.
    fn parse(input: Input) -> Result<Report, String>;

    /// For a format whose paths start with a package or module name: returns the name that a source
    /// or module file declares, given the first 64 KiB of that file.
    fn declared_prefix(_head: &str) -> Option<String> {
        None
    }
}

/// The optional interface for a [`Lane`] whose format can record which tests executed each line.
pub trait Contexts {
    /// Returns the tests for each line of the files in `input` whose last path segment is
    /// `file_name`.
    fn tests_by_line(input: Input, file_name: &str) -> Result<Vec<LineTests>, String>;
}

/// A plugin that parses a test-result format. Export it with
/// [`export_test_results!`](crate::export_test_results).
pub trait TestResults {
    /// The name of the plugin and of its format.
    const NAME: &str;
    /// The plugin's version.
    const VERSION: &str;

    /// Returns true if `head`, the first 64 KiB of a file at most, is in this format.
    fn recognizes(head: &str) -> bool;
    /// Parses `input` into test cases. An error describes what is malformed and where.
    fn parse(input: Input) -> Result<TestRun, String>;
}

/// Converts `items` to owned strings, for the list fields of a [`Language`].
pub fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.to_owned()).collect()
}

impl<T: Analyzer> analyzer::exports::crapgate::plugin::analyzer::Guest for T {
    fn analyze(source: Source) -> Analysis {
        <T as Analyzer>::analyze(&source, Wanted::Analysis).analysis
    }
}

impl<T: Analyzer> outline::Guest for T {
    fn outline(source: Source) -> outline::Parts {
        T::analyze(&source, Wanted::Outline).into_outline()
    }
}

impl<T: Analyzer> lexicon::Guest for T {
    fn words(source: Source) -> lexicon::Vocabulary {
        T::analyze(&source, Wanted::Words).into_words(&source.text)
    }
}

impl<T: Analyzer> mutation::Guest for T {
    fn sites(source: Source) -> Vec<mutation::Site> {
        T::analyze(&source, Wanted::Sites).into_sites()
    }
}

impl<T: Contexts> contexts::exports::crapgate::plugin::contexts::Guest for T {
    fn tests_by_line(file_name: String) -> Result<Vec<LineTests>, String> {
        <T as Contexts>::tests_by_line(Input::from_host(), &file_name)
    }
}

impl<T: Lane> lane::exports::crapgate::plugin::lane::Guest for T {
    fn recognizes(head: Vec<u8>) -> bool {
        <T as Lane>::recognizes(&String::from_utf8_lossy(&head))
    }

    fn parse() -> Result<Report, String> {
        <T as Lane>::parse(Input::from_host())
    }

    fn declared_prefix(head: String) -> Option<String> {
        <T as Lane>::declared_prefix(&head)
    }
}

impl<T: TestResults> test_results::exports::crapgate::plugin::test_results::Guest for T {
    fn recognizes(head: Vec<u8>) -> bool {
        <T as TestResults>::recognizes(&String::from_utf8_lossy(&head))
    }

    fn parse() -> Result<TestRun, String> {
        <T as TestResults>::parse(Input::from_host())
    }
}

/// Exports a type that implements [`Analyzer`]. After the type, list the optional interfaces to
/// export: `outline`, `lexicon`, `mutation`.
#[macro_export]
macro_rules! export_analyzer {
    ($plugin:ident $(, $optional:ident)*) => {
        $($crate::export_optional!($optional, $plugin);)*
        $crate::export_identity!(
            $plugin as Analyzer,
            <$plugin as $crate::Analyzer>::languages(),
            None
        );
        $crate::bindings::analyzer::export_analyzer_interface!($plugin);
    };
}

/// Exports a type that implements [`Lane`]. After the type, add `contexts` if it also implements
/// [`Contexts`].
#[macro_export]
macro_rules! export_lane {
    ($plugin:ident $(, $optional:ident)*) => {
        $($crate::export_optional!($optional, $plugin);)*
        $crate::export_identity!(
            $plugin as Lane,
            Vec::new(),
            Some(<$plugin as $crate::Lane>::NAME.into())
        );
        $crate::bindings::lane::export_lane_interface!($plugin);
    };
}

/// Exports a type that implements [`TestResults`].
#[macro_export]
macro_rules! export_test_results {
    ($plugin:ident) => {
        $crate::export_identity!(
            $plugin as TestResults,
            Vec::new(),
            Some(<$plugin as $crate::TestResults>::NAME.into())
        );
        $crate::bindings::test_results::export_test_results_interface!($plugin);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! export_identity {
    ($plugin:ident as $kind:ident, $languages:expr, $format:expr) => {
        impl $crate::bindings::identity::exports::crapgate::plugin::identity::Guest for $plugin {
            fn describe() -> $crate::identity::Plugin {
                $crate::identity::Plugin {
                    name: <Self as $crate::$kind>::NAME.into(),
                    version: <Self as $crate::$kind>::VERSION.into(),
                    languages: $languages,
                    format: $format,
                }
            }
        }
        $crate::bindings::identity::export_identity_interface!($plugin);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! export_optional {
    (outline, $plugin:ident) => {
        $crate::bindings::outline::export_outline_interface!($plugin);
    };
    (lexicon, $plugin:ident) => {
        $crate::bindings::lexicon::export_lexicon_interface!($plugin);
    };
    (mutation, $plugin:ident) => {
        $crate::bindings::mutation::export_mutation_interface!($plugin);
    };
    (contexts, $plugin:ident) => {
        $crate::bindings::contexts::export_contexts_interface!($plugin);
    };
}

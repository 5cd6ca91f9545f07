//! `plugin`: lists, inspects, pins, scaffolds and tests plugins.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use crapgate_app::plugin::conformance::test_plugin;
use crapgate_app::plugin::scaffold::{Template, create_plugin_crate};
use crapgate_app::plugin::{inspect_plugin, list_plugins, pin_plugin};
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::plugin::{
    PluginAddOutput, PluginInspectOutput, PluginListOutput, PluginNewOutput, PluginTestOutput,
};
use crapgate_output::text::plugin::{
    render_conformance_checks, render_new_plugin, render_pinned_plugin, render_plugin_details,
    render_plugin_list,
};
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::builtins::BUILTINS;
use crate::flags::{DryRunFlags, RootFlags};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    #[command(subcommand)]
    action: PluginAction,
}

#[derive(Subcommand)]
enum PluginAction {
    /// List the built-ins, and the plugins that the config pins
    List,
    /// Show a component's identity, interfaces and digest
    Inspect { file: PathBuf },
    /// Pin a component in the config, by its digest
    Add {
        file: PathBuf,
        /// A built-in that it replaces; may be repeated
        #[arg(long, value_name = "NAME")]
        replaces: Vec<String>,
        #[command(flatten)]
        preview: DryRunFlags,
    },
    /// Write a small working crate into the directory NAME
    New {
        /// Whether it adds a language or a coverage format
        kind: PluginKind,
        name: String,
    },
    /// Check that a component conforms to the contract
    Test {
        file: PathBuf,
        /// A directory of inputs, with an expected.tsv
        #[arg(long, value_name = "DIR", default_value = "cases")]
        cases: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum PluginKind {
    /// Adds a language
    Analyzer,
    /// Adds a coverage format
    Lane,
}

impl From<PluginKind> for Template {
    fn from(kind: PluginKind) -> Self {
        match kind {
            PluginKind::Analyzer => Self::Analyzer,
            PluginKind::Lane => Self::Lane,
        }
    }
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let output = match &flags.action {
        PluginAction::List => {
            let plugins = list_plugins(BUILTINS, flags.root.repo.as_deref(), observer)?;
            format.render(|| PluginListOutput::new(&plugins), || render_plugin_list(&plugins))
        }
        PluginAction::Inspect { file } => {
            let plugin = inspect_plugin(BUILTINS, file)?;
            format.render(|| PluginInspectOutput::from(&plugin), || render_plugin_details(&plugin))
        }
        PluginAction::Add { file, replaces, preview } => {
            let is_dry_run = preview.dry_run;
            let pinned =
                pin_plugin(BUILTINS, &flags.root.find_root(observer)?, file, replaces, is_dry_run)?;
            format.render(
                || PluginAddOutput::new(&pinned, is_dry_run),
                || render_pinned_plugin(&pinned, is_dry_run),
            )
        }
        PluginAction::New { kind, name } => {
            let component = &create_plugin_crate(BUILTINS, Template::from(*kind), name)?;
            format.render(
                || PluginNewOutput { directory: name, component },
                || render_new_plugin(name, component),
            )
        }
        PluginAction::Test { file, cases } => {
            let checks = test_plugin(BUILTINS, file, cases, observer)?;
            let output = format
                .render(|| PluginTestOutput::new(&checks), || render_conformance_checks(&checks));
            output.fail_if(checks.iter().any(|check| !check.ok), ExitCode::Tool)
        }
    };
    Ok(output)
}

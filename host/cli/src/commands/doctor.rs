//! `doctor`: checks the project's setup, suggests settings, or checks the agent plugin.

use std::path::PathBuf;

use clap::Args;
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::doctor::{AgentPluginOutput, DoctorOutput, TuneOutput};
use crapgate_output::text::doctor::{
    render_agent_plugin_diagnosis, render_diagnosis, render_tuning,
};
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_setup::agent_plugin::diagnose_plugin;
use crapgate_setup::doctor::diagnose_project;
use crapgate_setup::doctor::tune::suggest_settings;

use crate::builtins::BUILTINS;
use crate::flags::RootFlags;
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// List the files of each scope
    #[arg(long)]
    show_files: bool,
    /// Print settings that suit this machine, as TOML, and check nothing
    #[arg(long)]
    tune: bool,
    /// Check the installed agent plugin instead; PATH is its directory, or one above it
    #[arg(long, value_name = "PATH")]
    plugin_root: Option<Option<PathBuf>>,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    if let Some(plugin_root) = &flags.plugin_root {
        let diagnosis = diagnose_plugin(plugin_root.as_deref());
        let output = format.render(
            || AgentPluginOutput::from(&diagnosis),
            || render_agent_plugin_diagnosis(&diagnosis),
        );
        return Ok(output.fail_if(!diagnosis.problems.is_empty(), ExitCode::State));
    }
    if flags.tune {
        let project = flags.root.open_project(observer)?;
        let tuning = suggest_settings(&project);
        return Ok(format.render(|| TuneOutput::from(&tuning), || render_tuning(&tuning)));
    }
    let diagnosis = diagnose_project(BUILTINS, &flags.root.find_root(observer)?, true)?;
    let output = format.render(
        || DoctorOutput::new(&diagnosis, BUILTINS.get_analysis_version(), flags.show_files),
        || render_diagnosis(&diagnosis, flags.show_files),
    );
    Ok(output.fail_if(!diagnosis.is_ok(), ExitCode::State))
}

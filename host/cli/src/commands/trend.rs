//! `trend`: shows the totals of each run behind HEAD.

use crapgate_app::triage::trend::load_trend;
use crapgate_output::json::trend::TrendOutput;
use crapgate_output::text::trend::render_trend;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::RootFlags;
use crate::output::{Format, Output};

pub fn run(flags: &RootFlags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.open_project(observer)?;
    let points = load_trend(&project, observer)?;
    Ok(format.render(|| TrendOutput::new(&points, &project.config), || render_trend(&points)))
}

//! `overrides`: lists the overrides that were granted.

use crapgate_app::gate::overrides::list_overrides;
use crapgate_output::json::runs::OverridesOutput;
use crapgate_output::text::runs::render_overrides;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::builtins::BUILTINS;
use crate::flags::RootFlags;
use crate::output::{Format, Output};

pub fn run(flags: &RootFlags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let overrides = list_overrides(&flags.find_root(observer)?, BUILTINS, observer)?;
    Ok(format.render(|| OverridesOutput::new(&overrides), || render_overrides(&overrides)))
}

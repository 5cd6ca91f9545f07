//! The text of `plugin`.

use crapgate_app::plugin::conformance::ConformanceCheck;
use crapgate_app::plugin::{PinnedPlugin, PluginEntry};

use super::shared::DRY_RUN_NOTICE;
use crate::escape::join_lines;
use crate::json::plugin::PluginKindJson;

pub fn render_plugin_list(plugins: &[PluginEntry]) -> String {
    join_lines(plugins.iter().map(format_plugin))
}

pub fn render_plugin_details(plugin: &PluginEntry) -> String {
    let identity = &plugin.identity;
    let mut lines =
        vec![format_plugin(plugin), format!("sha256  {}", hex::encode(identity.digest))];
    lines.extend(identity.exports.iter().map(|name| format!("exports {name}")));
    lines.extend(identity.imports.iter().map(|name| format!("imports {name}")));
    join_lines(lines)
}

pub fn render_pinned_plugin(pinned: &PinnedPlugin, is_dry_run: bool) -> String {
    let status = if pinned.changes_config { "pinned in" } else { "already pinned in" };
    let digest = hex::encode(pinned.plugin.identity.digest);
    let mut lines = vec![
        format_plugin(&pinned.plugin),
        format!("{status} {}, at sha256 {digest}", pinned.config_name),
    ];
    if is_dry_run {
        lines.push(DRY_RUN_NOTICE.into());
    }
    join_lines(lines)
}

pub fn render_new_plugin(directory: &str, component: &str) -> String {
    join_lines([
        format!("wrote {directory}; next:"),
        format!("  cd {directory}"),
        "  cargo build --release --target wasm32-wasip2".into(),
        format!("  crapgate plugin test {component}"),
    ])
}

pub fn render_conformance_checks(checks: &[ConformanceCheck]) -> String {
    join_lines(checks.iter().map(|check| {
        format!("{:<6}  {}: {}", if check.ok { "ok" } else { "FAILED" }, check.name, check.detail)
    }))
}

fn format_plugin(PluginEntry { identity, path }: &PluginEntry) -> String {
    let kind = match PluginKindJson::from(identity) {
        PluginKindJson::Analyzer => "analyzer",
        PluginKindJson::Lane => "lane",
        PluginKindJson::TestResults => "test-results",
    };
    let mut inputs = Vec::new();
    for language in &identity.languages {
        inputs.push(format!("{} (.{})", language.name, language.extensions.join(" .")));
    }
    if let Some(format) = identity.get_report_format() {
        inputs.push(format.into());
    }
    format!(
        "{:<13} {:<7} {kind:<12} {:<8}  {}",
        identity.name,
        identity.version,
        path.as_deref().unwrap_or("built-in"),
        inputs.join(", ")
    )
}

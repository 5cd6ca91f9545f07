//! Lists the changes that make a config less strict than its base version.

use std::fmt::Display;

use crapgate_core::paths::{normalize, relative_to};

use super::exclude::Exclude;
use super::settings::Settings;
use super::tables::{Config, Lane, Scope};

impl Config {
    /// Describes each way in which `self` is less strict than `base`, which may be unvalidated.
    pub fn list_loosenings(&self, base: &Self) -> Vec<String> {
        let mut loosenings = compare_settings(&base.settings, &self.settings);
        loosenings.extend(compare_excludes(&base.exclude, &self.exclude));
        for base_scope in &base.scopes {
            loosenings.extend(self.compare_scope(base, base_scope));
        }
        for scope in &self.scopes {
            loosenings.extend(self.describe_reassigned_path(base, scope));
        }
        for base_lane in &base.lanes {
            loosenings.extend(self.compare_lane(base_lane));
        }
        for pin in &self.plugins {
            if !base.plugins.iter().any(|base_pin| base_pin.sha256 == pin.sha256) {
                loosenings.push(format!("the plugin {} is new or changed", pin.path));
            }
        }
        loosenings
    }

    fn compare_scope(&self, base: &Self, base_scope: &Scope) -> Vec<String> {
        let name = &base_scope.name;
        let Some(scope) = self.scopes.iter().find(|scope| scope.name == *name) else {
            return vec![format!("scope `{name}` was dropped")];
        };
        let removed_paths = base_scope.paths.iter().filter(|path| !contains_path(scope, path));
        let removed_languages =
            base_scope.languages.iter().filter(|language| !scope.languages.contains(language));
        let mut loosenings: Vec<_> = removed_paths
            .chain(removed_languages)
            .map(|entry| format!("scope `{name}` no longer lists `{entry}`"))
            .collect();
        let base_ceiling = base.get_ceiling(base_scope);
        let ceiling = self.get_ceiling(scope);
        // A ceiling that both versions inherit is reported once, for the project's `target`.
        if ceiling > base_ceiling && (scope.target.is_some() || base_scope.target.is_some()) {
            loosenings.push(format!(
                "the target of scope `{name}` rose from {base_ceiling} to {ceiling}"
            ));
        }
        if scope.coverage_optional && !base_scope.coverage_optional {
            loosenings.push(format!("scope `{name}` no longer needs coverage"));
        }
        loosenings
    }

    /// Describes the first new path of `scope` that a stricter scope of `base` contains. The longest
    /// path owns a file, so such a path moves files out of the stricter scope.
    fn describe_reassigned_path(&self, base: &Self, scope: &Scope) -> Option<String> {
        let base_scope = base.scopes.iter().find(|base_scope| base_scope.name == scope.name);
        let base_paths = base_scope.map_or(&[][..], |base_scope| &base_scope.paths);
        for path in &scope.paths {
            if base_paths.iter().any(|base_path| normalize_scope_path(base_path) == *path) {
                continue;
            }
            for previous_owner in &base.scopes {
                let is_stricter = base.get_ceiling(previous_owner) < self.get_ceiling(scope)
                    || (scope.coverage_optional && !previous_owner.coverage_optional);
                if is_stricter
                    && previous_owner.name != scope.name
                    && previous_owner
                        .languages
                        .iter()
                        .any(|language| scope.languages.contains(language))
                    && contains_path(previous_owner, path)
                {
                    return Some(format!(
                        "scope `{}` takes `{path}` from the stricter scope `{}`",
                        scope.name, previous_owner.name
                    ));
                }
            }
        }
        None
    }

    fn compare_lane(&self, base_lane: &Lane) -> Option<String> {
        let name = &base_lane.name;
        let Some(lane) = self.lanes.iter().find(|lane| lane.name == *name) else {
            return Some(format!("lane `{name}` was dropped"));
        };
        (lane.results_artifacts.is_empty() && !base_lane.results_artifacts.is_empty())
            .then(|| format!("lane `{name}` no longer reports test results"))
    }
}

fn compare_settings(base: &Settings, current: &Settings) -> Vec<String> {
    let maximums = [
        compare_maximum("target", Some(base.target), Some(current.target)),
        compare_maximum("diff_uncovered_max", base.diff_uncovered_max, current.diff_uncovered_max),
        compare_maximum(
            "debt_max_age_months",
            base.debt_max_age_months,
            current.debt_max_age_months,
        ),
    ];
    let mut loosenings: Vec<String> = maximums.into_iter().flatten().collect();
    if current.repayment_min_per_30d < base.repayment_min_per_30d {
        loosenings.push("repayment_min_per_30d was lowered".into());
    }
    if base.extra_gates.iter().any(|gate| !current.extra_gates.contains(gate)) {
        loosenings.push("extra_gates lost a gate".into());
    }
    if base.has_alert() && !current.has_alert() {
        loosenings.push("alert_command was removed".into());
    }
    loosenings
}

fn compare_excludes(base: &Exclude, current: &Exclude) -> Vec<String> {
    let mut loosenings = Vec::new();
    if let Some(max_bytes) = current.max_file_bytes
        && base.max_file_bytes.is_none_or(|base_max_bytes| max_bytes < base_max_bytes)
    {
        loosenings.push("max_file_bytes leaves out smaller files".into());
    }
    for glob in &current.globs {
        if !base.globs.contains(glob) {
            loosenings.push(format!("the exclude `{glob}` is new"));
        }
    }
    loosenings
}

/// Describes the upper limit `key` if it was raised or removed. `None` means no limit.
fn compare_maximum<T: Display + Ord>(
    key: &str,
    base: Option<T>,
    current: Option<T>,
) -> Option<String> {
    let base = base?;
    match current {
        Some(current) => (current > base).then(|| format!("{key} rose from {base} to {current}")),
        None => Some(format!("{key} was removed")),
    }
}

fn normalize_scope_path(path: &str) -> String {
    normalize(path.trim_start_matches(['/', '\\']))
}

fn contains_path(scope: &Scope, path: &str) -> bool {
    let path = normalize_scope_path(path);
    scope
        .paths
        .iter()
        .any(|scope_path| relative_to(&path, &normalize_scope_path(scope_path)).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCOPE: &str = "[[scope]]\nname = 'app'\npaths = ['app']\nlanguages = ['python']\n";

    fn compare_configs(base: &str, current: &str) -> Vec<String> {
        let parse = |text: &str| Config::parse("c.toml", text.as_bytes()).unwrap();
        parse(current).list_loosenings(&parse(base))
    }

    #[test]
    fn raised_or_removed_limits_are_listed_in_one_direction() {
        let strict = format!("[crapgate]\ndiff_uncovered_max = 0\n{SCOPE}");
        let loose =
            format!("[crapgate]\ntarget = 7\n{SCOPE}[exclude]\nglobs = ['x']\nmax_file_bytes = 9");
        let expected = [
            "target rose from 6 to 7",
            "diff_uncovered_max was removed",
            "max_file_bytes leaves out smaller files",
            "the exclude `x` is new",
        ];
        assert_eq!(compare_configs(&strict, &loose), expected);
        assert!(compare_configs(&loose, &strict).is_empty());
    }

    #[test]
    fn narrowed_or_removed_scope_is_listed() {
        let narrowed = SCOPE.replace("['app']", "['app/core']");
        assert_eq!(compare_configs(SCOPE, &narrowed), ["scope `app` no longer lists `app`"]);
        assert!(compare_configs(&narrowed, SCOPE).is_empty());
        assert_eq!(compare_configs(SCOPE, ""), ["scope `app` was dropped"]);
    }

    #[test]
    fn nested_scope_is_listed_only_if_less_strict() {
        let nested = format!(
            "{SCOPE}[[scope]]\nname = 'old'\npaths = ['app/old']\nlanguages = ['python']\n"
        );
        assert!(compare_configs(SCOPE, &nested).is_empty());
        assert_eq!(
            compare_configs(SCOPE, &format!("{nested}target = 7")),
            ["scope `old` takes `app/old` from the stricter scope `app`"]
        );
    }
}

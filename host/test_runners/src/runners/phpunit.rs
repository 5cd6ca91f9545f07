//! PHPUnit, with pcov or Xdebug.

use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::{PackageDirectory, quote_path_argument};
use crate::shell::invocation::Invocation;
use crate::test_runner::TestRunner;

const CONFIG_FILES: [&str; 3] = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];
/// Where Composer installs PHPUnit.
const VENDORED_PROGRAM: &str = "vendor/bin/phpunit";

pub struct PhpUnit;

impl TestRunner for PhpUnit {
    fn name(&self) -> &'static str {
        "PHPUnit"
    }

    fn lane_name(&self) -> &'static str {
        "php"
    }

    fn languages(&self) -> &'static [&'static str] {
        &["php"]
    }

    fn is_used_in(&self, package: PackageDirectory) -> bool {
        package.has_any_file(&CONFIG_FILES)
            || package.read_text("composer.json").contains("phpunit/phpunit")
    }

    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate {
        let package = target.package;
        let report = target.build_report_path(".xml");
        let results = target.build_report_path("-junit.xml");
        let suite_argument = if package.has_any_file(&CONFIG_FILES) {
            ""
        } else if package.to_absolute_path("test").is_dir() {
            " test"
        } else {
            " tests"
        };
        let mut phpunit = "phpunit".to_owned();
        let mut phpunit_with_coverage = phpunit.clone();
        if package.read_text("composer.json").contains("phpunit") {
            phpunit = format!("php {VENDORED_PROGRAM}");
            // By default, pcov measures only the first of `src`, `lib` and `app` that exists.
            phpunit_with_coverage = format!("php -d pcov.directory=. {VENDORED_PROGRAM}");
        }
        let mut filter_flags = String::new();
        for path in target.list_source_roots() {
            filter_flags += &format!(" --coverage-filter {}", quote_path_argument(path));
        }
        LaneTemplate {
            command: format!(
                "{phpunit_with_coverage} --do-not-cache-result{filter_flags} --coverage-clover {} --log-junit {}{suite_argument}",
                report.from_package, results.from_package
            ),
            env: vec![("XDEBUG_MODE", "coverage".into())],
            artifact: report.from_root,
            results_artifact: Some(results.from_root),
            test_command: format!("{phpunit} --do-not-cache-result --no-coverage{suite_argument}"),
            ..LaneTemplate::default()
        }
    }

    fn generated_directories(&self) -> &'static [&'static str] {
        &["vendor", ".phpunit.cache"]
    }

    fn matches_invocation(&self, invocation: &Invocation) -> bool {
        invocation.get_program_name() == "phpunit" || invocation.has_argument(VENDORED_PROGRAM)
    }

    fn find_missing_dependency(&self, invocation: &Invocation) -> Option<String> {
        let package = invocation.working_directory;
        if invocation.has_argument(VENDORED_PROGRAM) && !package.has_file(VENDORED_PROGRAM) {
            let command = package.to_root_command("composer install");
            return Some(format!("PHPUnit is not installed; run `{command}`"));
        }
        let output = invocation.run_probe("php -m")?;
        let modules = output.text.to_lowercase();
        if output.exit_code != 0 || modules.contains("pcov") || modules.contains("xdebug") {
            return None;
        }
        Some("PHP has neither pcov nor Xdebug to measure coverage; run `pecl install pcov`".into())
    }

    fn results_advice(&self) -> Option<&'static str> {
        Some("pass --log-junit FILE")
    }

    fn probeable_programs(&self) -> &'static [&'static str] {
        &["php"]
    }
}

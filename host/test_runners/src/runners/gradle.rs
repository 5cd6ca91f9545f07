//! Gradle, with an init script that applies the JaCoCo plugin.

use crate::ecosystems::jvm;
use crate::lane_template::{HelperFile, LaneTarget, LaneTemplate};
use crate::package_directory::PackageDirectory;
use crate::test_runner::TestRunner;

const BUILD_FILES: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const SETTINGS_FILES: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const INIT_SCRIPT: HelperFile =
    HelperFile { name: "crapgate.gradle", content: include_str!("crapgate.gradle") };

pub struct Gradle;

impl TestRunner for Gradle {
    fn name(&self) -> &'static str {
        "Gradle"
    }

    fn lane_name(&self) -> &'static str {
        "gradle"
    }

    fn languages(&self) -> &'static [&'static str] {
        jvm::LANGUAGES
    }

    fn is_used_in(&self, package: PackageDirectory) -> bool {
        (package.has_any_file(&BUILD_FILES) || package.has_any_file(&SETTINGS_FILES))
            && !is_android_or_multiplatform(package)
    }

    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate {
        let package = target.package;
        let gradle = jvm::find_build_program(package, "gradlew", "gradle");
        let init_script = package.to_directory_relative(INIT_SCRIPT.name);
        let has_modules = self.is_workspace_root(package);
        let build_glob = |pattern| jvm::build_report_glob(package, has_modules, pattern);
        LaneTemplate {
            command: format!(
                "{gradle} --no-daemon --init-script {init_script} test jacocoTestReport"
            ),
            artifact: build_glob("build/reports/jacoco/test/jacocoTestReport.xml"),
            results_artifact: Some(build_glob("build/test-results/test/TEST-*.xml")),
            test_command: format!("{gradle} test"),
            helper_file: Some(INIT_SCRIPT),
            ..LaneTemplate::default()
        }
    }

    fn is_workspace_root(&self, package: PackageDirectory) -> bool {
        package.has_any_file(&SETTINGS_FILES)
    }

    fn generated_directories(&self) -> &'static [&'static str] {
        &["build", ".gradle"]
    }

    fn build_scripts(&self) -> &'static [&'static str] {
        &["build.gradle.kts", "settings.gradle.kts"]
    }

    /// sbt prints these too.
    fn build_failure_markers(&self) -> &'static [&'static str] {
        &["Compilation failed", "Compilation error"]
    }
}

/// Android and Kotlin Multiplatform builds do not have the tasks of the `java` plugin.
fn is_android_or_multiplatform(package: PackageDirectory) -> bool {
    package
        .list_files()
        .any(|path| path.ends_with("AndroidManifest.xml") || path.contains("src/commonMain/"))
}

//! Maven, with Surefire and the JaCoCo plugin.

use crate::ecosystems::jvm;
use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::PackageDirectory;
use crate::test_runner::TestRunner;

const JACOCO_PLUGIN: &str = "org.jacoco:jacoco-maven-plugin";

pub struct Maven;

impl TestRunner for Maven {
    fn name(&self) -> &'static str {
        "Maven"
    }

    fn lane_name(&self) -> &'static str {
        "maven"
    }

    fn languages(&self) -> &'static [&'static str] {
        jvm::LANGUAGES
    }

    fn is_used_in(&self, package: PackageDirectory) -> bool {
        package.has_file("pom.xml")
    }

    /// Without `clean`, JaCoCo appends each run to the data of the previous one.
    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate {
        let package = target.package;
        let maven = jvm::find_build_program(package, "mvnw", "mvn");
        let has_modules = self.is_workspace_root(package);
        let build_glob = |pattern| jvm::build_report_glob(package, has_modules, pattern);
        LaneTemplate {
            command: format!(
                "{maven} -B clean {JACOCO_PLUGIN}:prepare-agent test {JACOCO_PLUGIN}:report -Dmaven.test.failure.ignore=true"
            ),
            artifact: build_glob("target/site/jacoco/jacoco.xml"),
            results_artifact: Some(build_glob("target/surefire-reports/TEST-*.xml")),
            test_command: format!("{maven} -B -q test"),
            ..LaneTemplate::default()
        }
    }

    fn is_workspace_root(&self, package: PackageDirectory) -> bool {
        package.read_text("pom.xml").contains("<module>")
    }

    fn generated_directories(&self) -> &'static [&'static str] {
        &["target"]
    }

    fn build_failure_markers(&self) -> &'static [&'static str] {
        &["COMPILATION ERROR"]
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::test_package::TestPackage;

    #[test]
    fn only_a_build_with_modules_reads_the_reports_below_it() {
        let package =
            TestPackage::new(&[("mvnw", ""), ("a/pom.xml", ""), ("b[1]/pom.xml", "<module>")]);
        let lane = package.build_lane(&Maven, "a");
        assert_eq!(lane.artifact, "a/target/site/jacoco/jacoco.xml");
        assert_eq!(lane.test_command, "../mvnw -B -q test");
        let lane = package.build_lane(&Maven, "b[1]");
        assert_eq!(lane.artifact, "b[[]1[]]/**/target/site/jacoco/jacoco.xml");
    }
}

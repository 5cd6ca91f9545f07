//! `dotnet test`, with coverlet's collector.

use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::{PackageDirectory, quote_path_argument};
use crate::shell::invocation::Invocation;
use crate::test_runner::TestRunner;

const COLLECTOR_NAME: &str = "XPlat Code Coverage";
const COLLECTOR_PACKAGE: &str = "coverlet.collector";
/// A `.csproj` file that contains one of these, in any case, is a test project.
const TEST_PROJECT_MARKERS: [&str; 5] =
    ["\"microsoft.net.test.sdk\"", "\"mstest", "\"xunit\"", "\"xunit.v3\"", "\"nunit\""];
const TESTING_PLATFORM_MARKERS: [&str; 3] =
    ["\"Microsoft.Testing.Platform\"", "<TestingPlatformDotnetTestSupport>true", "\"MSTest.Sdk"];

pub struct DotnetTest;

impl TestRunner for DotnetTest {
    fn name(&self) -> &'static str {
        "dotnet test"
    }

    fn lane_name(&self) -> &'static str {
        "dotnet"
    }

    fn languages(&self) -> &'static [&'static str] {
        &["csharp"]
    }

    fn is_used_in(&self, package: PackageDirectory) -> bool {
        (package.is_root() || find_solution(package).is_some())
            && list_test_projects(package).next().is_some()
            && !uses_testing_platform(package)
    }

    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate {
        let report_directory = target.build_report_path("");
        let mut projects = match find_solution(target.package) {
            Some(solution) => vec![solution],
            None => list_test_projects(target.package).collect(),
        };
        if projects.is_empty() {
            projects.push(".");
        }
        let coverage_flags = format!(
            " --collect \"{COLLECTOR_NAME}\" --results-directory {}",
            report_directory.from_package
        );
        LaneTemplate {
            command: build_test_command(&projects, &coverage_flags),
            artifact: format!("{}/*/coverage.cobertura.xml", report_directory.from_root),
            test_command: build_test_command(&projects, ""),
            ..LaneTemplate::default()
        }
    }

    fn generated_directories(&self) -> &'static [&'static str] {
        &["bin", "obj"]
    }

    fn list_test_project_directories<'a>(&self, root: PackageDirectory<'a>) -> Vec<&'a str> {
        list_test_projects(root).filter_map(|project| Some(project.rsplit_once('/')?.0)).collect()
    }

    fn matches_invocation(&self, invocation: &Invocation) -> bool {
        invocation.get_program_name() == "dotnet" && invocation.has_argument("test")
    }

    fn find_missing_dependency(&self, invocation: &Invocation) -> Option<String> {
        if !invocation.argv.iter().any(|argument| argument.contains(COLLECTOR_NAME)) {
            return None;
        }
        let package = invocation.working_directory;
        let references_collector = |path: &str| package.read_text(path).contains(COLLECTOR_PACKAGE);
        let mut shared_settings =
            package.list_files().filter(|path| path.ends_with("Directory.Build.props"));
        if shared_settings.any(references_collector) {
            return None;
        }
        let commands: Vec<String> = list_test_projects(package)
            .filter(|project| !references_collector(project))
            .map(|project| {
                format!("dotnet add {} package {COLLECTOR_PACKAGE}", quote_path_argument(project))
            })
            .collect();
        if commands.is_empty() {
            return None;
        }
        let command = package.to_root_command(&commands.join(" && "));
        Some(format!("a test project does not reference {COLLECTOR_PACKAGE}; run `{command}`"))
    }

    fn results_advice(&self) -> Option<&'static str> {
        Some("add the package JunitXml.TestLogger and pass --logger junit")
    }
}

fn build_test_command(projects: &[&str], flags: &str) -> String {
    let commands = projects
        .iter()
        .map(|project| format!("dotnet test {}{flags}", quote_path_argument(project)));
    Vec::from_iter(commands).join(" && ")
}

/// Microsoft.Testing.Platform does not support collectors.
fn uses_testing_platform(package: PackageDirectory) -> bool {
    let shared_settings = package.list_ancestors().flat_map(|ancestor| {
        [ancestor.read_text("global.json"), ancestor.read_text("Directory.Build.props")]
    });
    shared_settings
        .chain(list_test_projects(package).map(|project| package.read_text(project)))
        .any(|text| TESTING_PLATFORM_MARKERS.iter().any(|marker| text.contains(marker)))
}

fn find_solution<'a>(package: PackageDirectory<'a>) -> Option<&'a str> {
    package.list_file_names().find(|name| name.ends_with(".sln") || name.ends_with(".slnx"))
}

/// Lists the `.csproj` files of the test projects at any depth below `package`.
fn list_test_projects<'a>(package: PackageDirectory<'a>) -> impl Iterator<Item = &'a str> {
    package.list_files().filter(|path| path.ends_with(".csproj")).filter(move |project| {
        let text = package.read_text(project).to_lowercase();
        TEST_PROJECT_MARKERS.iter().any(|marker| text.contains(marker))
    })
}

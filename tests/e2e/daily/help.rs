//! Tests the help text, the man page and the shell completions.

use crate::support::{TestProject, create_sample_project};

fn list_commands(project: &TestProject) -> Vec<String> {
    let help = project.run_cli("--help").assert_exit_code(0).stdout;
    let listing =
        help.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let names = listing.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(String::from).collect()
}

#[test]
fn every_command_has_example_completion_and_man_section() {
    let project = TestProject::new();
    let commands = list_commands(&project);
    let man = project.run_cli("man").assert_exit_code(0).stdout;
    let [bash_script, zsh_script, fish_script] = ["bash", "zsh", "fish"]
        .map(|shell| project.run_cli(&format!("completions {shell}")).assert_exit_code(0).stdout);
    assert!(commands.len() > 20, "{commands:?}");
    for command in commands {
        project
            .run_cli(&format!("{command} --help"))
            .assert_exit_code(0)
            .assert_stdout_contains("Example: ");
        assert!(man.contains(&format!(".SH \"crapgate {command}\"")), "{command}");
        for (script, entry) in [
            (&bash_script, format!("crapgate,{command})")),
            (&zsh_script, format!("\n'{command}:")),
            (&fish_script, format!("needs_command\" -f -a \"{command}\"")),
        ] {
            assert!(script.contains(&entry), "the completion script does not contain {entry:?}");
        }
    }
}

#[test]
fn each_setup_step_prints_the_next_command() {
    let project = create_sample_project();
    for (step, next_command) in [
        ("doctor", "coverage"),
        ("coverage", "ratchet seed"),
        ("ratchet seed", "hook install"),
        ("hook install", "verify"),
    ] {
        let stdout = project.run_cli(step).assert_exit_code(0).stdout;
        assert!(
            stdout.lines().any(|line| line.contains("next: ")
                && line.contains(&format!("crapgate {next_command}"))),
            "{stdout}"
        );
    }
    assert!(!project.run_cli("coverage").assert_exit_code(0).stdout.contains("next"));
}

//! GitHub Actions workflow commands, which the runner reads from the job's log.

use crapgate_output::escape::escape_control_characters;

use super::annotation::Annotation;
use super::rules::Level;

pub fn render_workflow_commands(annotations: &[Annotation], path_prefix: &str) -> String {
    let mut text = String::new();
    for Annotation { rule, path, line, message, .. } in annotations {
        let command = match rule.level {
            Level::Error => "error",
            Level::Warning => "warning",
        };
        let file = encode_property(&format!("{path_prefix}{path}"));
        let title = encode_property(rule.id);
        let message = encode_data(message);
        text += &escape_control_characters(&format!(
            "::{command} file={file},line={line},title={title}::{message}"
        ));
        text.push('\n');
    }
    text
}

fn encode_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn encode_property(text: &str) -> String {
    encode_data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::annotations::annotation::annotate_scores;
    use crate::test_support::create_scored_file;

    #[test]
    fn a_path_or_name_cannot_end_its_property_or_line() {
        let file = create_scored_file("app", "a,b::%.py", &[("f\n##[x]", 9)]);
        let text = render_workflow_commands(&annotate_scores([&file]), "web/");
        let expected_start =
            r"::warning file=web/a%2Cb%3A%3A%25.py,line=1,title=crapgate/over-target::f%0A##\[x]";
        assert!(text.starts_with(expected_start), "{text}");
        assert_eq!(text.lines().count(), 1);
    }
}

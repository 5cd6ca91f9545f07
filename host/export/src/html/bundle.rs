//! Concatenates the page's style sheets and JavaScript modules.
//!
//! Lines are joined with LF whatever line endings git checked out, because a browser normalizes
//! them before it checks the Content Security Policy's hashes.

const STYLES: [&str; 3] = [
    include_str!("../../page/page.css"),
    include_str!("../../page/charts.css"),
    include_str!("../../page/functions.css"),
];

/// These become one module, so each must follow the modules that it imports, and no two may
/// declare the same top-level name.
const MODULES: [&str; 11] = [
    include_str!("../../page/data.js"),
    include_str!("../../page/dom.js"),
    include_str!("../../page/chart.js"),
    include_str!("../../page/detail.js"),
    include_str!("../../page/rows.js"),
    include_str!("../../page/table.js"),
    include_str!("../../page/summary.js"),
    include_str!("../../page/plot.js"),
    include_str!("../../page/treemap.js"),
    include_str!("../../page/trend.js"),
    include_str!("../../page/main.js"),
];

pub fn bundle_styles() -> String {
    STYLES.iter().flat_map(|file| file.lines()).collect::<Vec<_>>().join("\n")
}

pub fn bundle_script() -> String {
    MODULES.into_iter().flat_map(remove_imports).collect::<Vec<_>>().join("\n")
}

/// Returns the lines of `module` that are not part of an import statement.
///
/// Panics on an import that concatenation cannot replace. The modules are constants, so this
/// module's tests find that before a release.
fn remove_imports(module: &str) -> Vec<&str> {
    let mut kept_lines = Vec::new();
    let mut lines = module.lines();
    while let Some(line) = lines.next() {
        if !line.starts_with("import ") {
            kept_lines.push(line);
            continue;
        }
        let mut statement = line.to_owned();
        while !statement.ends_with(';')
            && let Some(continuation) = lines.next()
        {
            statement += continuation;
        }
        assert!(
            is_named_local_import(&statement),
            "cannot bundle `{statement}`; write it as `import {{ a, b }} from \"./file.js\";`"
        );
    }
    kept_lines
}

/// True if `statement` is exactly `import { a, b } from "./file.js";`, with no `as`.
fn is_named_local_import(statement: &str) -> bool {
    let Some((names, file_stem)) = statement
        .strip_prefix("import {")
        .and_then(|rest| rest.strip_suffix(".js\";"))
        .and_then(|rest| rest.split_once("} from \"./"))
    else {
        return false;
    };
    names.split(',').map(str::trim).all(has_only_name_characters)
        && has_only_name_characters(file_stem)
}

fn has_only_name_characters(text: &str) -> bool {
    text.chars()
        .all(|character| character.is_ascii_alphanumeric() || matches!(character, '_' | '-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_import_statements_are_removed() {
        let module = "// a\r\nimport { a } from \"./a.js\";\r\nimport {\n  b,\n  c,\n} from \"./b.js\";\nimportant();\n";
        assert_eq!(remove_imports(module), ["// a", "important();"]);
    }

    #[test]
    #[should_panic(expected = "cannot bundle")]
    fn an_import_without_a_semicolon_does_not_remove_the_next_statement() {
        remove_imports("import { a } from \"./a.js\"\nrender();\n");
    }

    #[test]
    fn imports_that_concatenation_cannot_replace_are_rejected() {
        for statement in [
            r#"import { a as b } from "./a.js";"#,
            r#"import * as a from "./a.js";"#,
            r#"import { a } from "package";"#,
            r#"import { a } from "./a.js"; run(); import { b } from "./b.js";"#,
        ] {
            assert!(!is_named_local_import(statement), "{statement}");
        }
    }

    #[test]
    fn the_bundles_have_no_import_and_cannot_close_their_elements() {
        let script = bundle_script();
        assert!(
            !script.lines().any(|line| line.starts_with("import") || line.starts_with("} from"))
        );
        assert!(!script.contains("</script"));
        assert!(!bundle_styles().contains("</style"));
    }
}

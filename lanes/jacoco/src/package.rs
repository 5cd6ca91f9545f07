//! Finds the package that a JVM source file declares. The path is not enough, since Kotlin and
//! Scala files need not be in their package's directory.

/// Returns the package of `source` with `/` as the separator, or an empty string for the default
/// package. Scala's chained package clauses are joined.
pub fn parse_declared_package(source: &str) -> String {
    let code = strip_comments(source);
    let mut parts = Vec::new();
    for clause in code.split(['\n', ';']) {
        let mut tokens = clause.split_ascii_whitespace();
        match tokens.next() {
            Some("package") => {
                let name = tokens.find(|&token| token != "object").unwrap_or_default();
                let name = name.trim_end_matches([':', '{']);
                parts.extend(name.split('.').map(|part| part.trim_matches('`')));
            }
            // Any other code ends the package clauses. Only file annotations can precede them.
            Some(_) if !parts.is_empty() => break,
            _ => {}
        }
    }
    parts.join("/")
}

fn strip_comments(mut source: &str) -> String {
    let mut code = String::new();
    while let Some((before, after)) = source.split_once('/') {
        code.push_str(before);
        source = match after.as_bytes().first() {
            Some(b'/') => after.find('\n').map_or("", |end| &after[end..]),
            Some(b'*') => after.split_once("*/").map_or("", |(_, rest)| rest),
            _ => after,
        };
    }
    code + source
}

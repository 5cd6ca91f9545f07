//! Helpers for the generated Markdown tables.

pub fn render_table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let body: String = rows.into_iter().map(render_row).collect();
    format!("{}{}|\n{body}", render_row(header.map(String::from)), "|---".repeat(N))
}

fn render_row<const N: usize>(cells: [String; N]) -> String {
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

/// Splits a flag's help or a key's description into its text and its trailing `[default: …]`.
pub fn split_default(text: &str) -> (&str, Option<&str>) {
    match text.strip_suffix(']').and_then(|text| text.rsplit_once(" [default: ")) {
        Some((text, default)) => (text, Some(default)),
        None => (text, None),
    }
}

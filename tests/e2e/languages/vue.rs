//! Tests the analysis of Vue single-file components.

use super::{METRICS, analyze_source};
use crate::support::{TestProject, format_rows};

#[test]
fn all_script_blocks_are_analyzed_with_file_line_numbers() {
    let source = r#"<template><p v-if="a && b">é {{ c ? 1 : 2 }}</p></template>
<script lang='ts'>export const cast = (a: unknown) => <number>a ?? 0</script>
<style>p > a { color: red }</style>
<script setup generic="T extends A<B>, U = () => void" lang=tsx>
function show(item: T, more?: U) {
  // No code.
  return item ? <b>if {more && 1}</b> : null;
}
</script >
"#;
    assert_eq!(analyze_source("a.vue", source, "name start end"), ["cast 2 2", "show 5 8"]);
    assert_eq!(analyze_source("a.vue", source, METRICS), ["cast 2 2 0 0 1 1", "show 3 3 2 1 3 2"]);
}

#[test]
fn only_top_level_script_blocks_are_analyzed() {
    let decoy = "<script>function decoy() {}</script>";
    let prefixes = [
        format!("<!-- {decoy} -->"),
        format!("<template><template #a></template><template #b/>{decoy}</template>"),
        format!("<template><!-- </template> --><a b='</template>'/>{decoy}</template>"),
        format!("<template>{{{{ a <b ? '</template>' : 1 }}}} < {decoy}</template>"),
        format!("<template lang=\"pug\">p {{{{ <a href=\" {decoy}</template>"),
        format!("<docs>Write <template> and {decoy}</docs>"),
        "<script src=\"./a.coffee\" lang=\"coffee\" /><script-notes>if</script-notes>".into(),
    ];
    for prefix in prefixes {
        let source = format!("{prefix}\n<script>function real() {{ return <a/> }}</script>");
        assert_eq!(analyze_source("a.vue", &source, "name start"), ["real 2"], "{prefix}");
    }
}

#[test]
fn unreadable_script_is_reported_and_other_script_is_analyzed() {
    let cases = [
        ("<script setup>\nfunction (</script>", "line 3: "),
        (
            "<script lang=\"coffee\">f = -> 1</script>",
            "line 2: the script language `coffee` is not supported",
        ),
        ("<script setup>function g() {}", "line 2: <script> is never closed"),
        ("<template><p>\n<script setup>g = () => 1</script>", "line 2: <template> is never closed"),
        ("<!-- <script setup>g = () => 1</script>", "line 2: a comment is never closed"),
        ("< script>g = () => 1</script>", "</script> has no start tag"),
    ];
    for (invalid_block, reason) in cases {
        let source = format!("<script>function f() {{}}</script>\n{invalid_block}");
        let project = TestProject::with_files(&[("a.vue", &source)]);
        project.run_cli("score --gate").assert_exit_code(6).assert_stderr_contains(reason);
        assert_eq!(format_rows(&project.score_functions(""), "name"), ["f"]);
    }
}

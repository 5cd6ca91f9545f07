//! Tests the comments and annotations that exclude a function from coverage.

use crate::support::{TestProject, format_rows};

#[test]
fn pragma_excludes_its_function_but_not_the_next() {
    let sources = [
        ("a.c", "// LCOV_EXCL_START\nvoid f() {}\n/* LCOV_EXCL_STOP */\nvoid g() {}"),
        ("a.c", "void f() {} // GCOVR_EXCL_LINE\nvoid g() { \"LCOV_EXCL_LINE\"; }"),
        ("a.java", "class A { @lombok.Generated\nvoid f() {}\n@Override void g() {} }"),
        ("a.kt", "@Generated\nfun f() {}\nfun g() {}"),
        ("a.cs", "[ExcludeFromCodeCoverage] class A { void f() {} }\nclass B { void g() {} }"),
        ("a.php", "<?php\n/** @codeCoverageIgnore */\nfunction f() {}\nfunction g() {}"),
        (
            "a.php",
            "<?php // @codeCoverageIgnoreStart\nfunction f() {}\n// @codeCoverageIgnoreEnd\nfunction g() {}",
        ),
        ("a.rb", "# :nocov:\ndef f; end\n# :nocov:\ndef g; end"),
        ("a.scala", "// $COVERAGE-OFF$\ndef f = 1\n// $COVERAGE-ON$\ndef g = 2"),
        ("a.lua", "-- luacov: disable\nfunction f() end\n-- luacov: enable\nfunction g() end"),
        ("a.sh", "# LCOV_EXCL_START\nf() { :; }\n# LCOV_EXCL_STOP\ng() { :; }"),
    ];
    for (file, source) in sources {
        // The report contains the file, but no line of either function.
        let report = format!("SF:{file}\nDA:{},1\nend_of_record\n", source.lines().count() + 2);
        let project =
            TestProject::with_files(&[(file, &format!("{source}\n\n\n")), ("a.info", &report)]);
        let flags = format_rows(&project.score_functions("--coverage a.info"), "name flag");
        assert_eq!(flags, ["f excluded", "g untested"], "{source}");
    }
}

//! Tests of path resolution in a project whose root is `/r`.

use super::*;

/// Holds the files that exist besides the scored ones. A file has the same content as a scored one
/// if its path contains `copy`.
struct FakeFileSystem(&'static [&'static str]);

impl FileSystem for FakeFileSystem {
    fn exists(&self, path: &str) -> bool {
        self.0.contains(&path)
    }

    fn is_directory(&self, path: &str) -> bool {
        ["/r/shop", "/r/tests", "/r/app"].contains(&path)
    }

    fn has_same_content(&self, left_path: &str, _: &str) -> bool {
        left_path.contains("copy")
    }
}

const FILE_SYSTEM: FakeFileSystem = FakeFileSystem(&[
    "/r/tests/util.py",
    "/r/lib/cart.js",
    "/old/shop/cart.py",
    "/copy/shop/cart.py",
]);

const DEFAULT_ORIGIN: ReportOrigin = ReportOrigin {
    kind: &PathKind::File,
    roots: &[],
    working_directories: &[],
    get_declared_prefix: &|_| None,
};

/// Returns the scored file or the kind of resolution for each of `reported`. The data of a path
/// that contains `dependency` ends on another line than that of the other paths.
fn resolve_with_origin(origin: &ReportOrigin, files: &[&str], reported: &[&str]) -> Vec<String> {
    let scored_paths: Vec<String> = files.iter().map(|file| join("/r", file)).collect();
    let reported_paths: Vec<_> = reported
        .iter()
        .map(|&path| ReportedPath {
            path,
            last_line: if path.contains("dependency") { 99 } else { 10 },
        })
        .collect();
    PathResolver::new("/r", &scored_paths, &FILE_SYSTEM)
        .resolve_paths(&reported_paths, origin)
        .into_iter()
        .map(|resolution| match resolution {
            PathResolution::Scored(index) => files[index].to_owned(),
            PathResolution::Ambiguous(_) => "ambiguous".into(),
            PathResolution::Unscored => "unscored".into(),
            PathResolution::Unknown => "unknown".into(),
        })
        .collect()
}

fn resolve_file_paths(files: &[&str], reported: &[&str]) -> Vec<String> {
    resolve_with_origin(&DEFAULT_ORIGIN, files, reported)
}

#[test]
fn unnormalized_path_under_the_root_resolves() {
    for path in ["shop/cart.py", "./shop//cart.py", "shop\\cart.py", "/r/x/../shop/cart.py"] {
        assert_eq!(
            resolve_file_paths(&["shop/cart.py", "web/shop/cart.py"], &[path]),
            ["shop/cart.py"]
        );
    }
}

#[test]
fn foreign_prefix_maps_to_the_directory_with_the_most_matches() {
    let files = ["a/src/index.js", "b/src/index.js", "b/src/only.js"];
    for root in ["/app/", "C:\\work\\", ""] {
        let reported = [format!("{root}src/index.js"), format!("{root}src/only.js")];
        assert_eq!(
            resolve_file_paths(&files, &[&reported[0], &reported[1]]),
            ["b/src/index.js", "b/src/only.js"]
        );
    }
}

#[test]
fn tie_is_ambiguous() {
    let files = ["a/src/index.js", "b/src/index.js"];
    assert_eq!(resolve_file_paths(&files, &["/app/src/index.js"]), ["ambiguous"]);
    assert_eq!(resolve_file_paths(&files, &["src/index.js"]), ["ambiguous"]);
}

#[test]
fn working_directory_breaks_a_tie() {
    let origin = ReportOrigin { working_directories: &["/r/b".into()], ..DEFAULT_ORIGIN };
    assert_eq!(
        resolve_with_origin(&origin, &["src/index.js", "b/src/index.js"], &["src/index.js"]),
        ["b/src/index.js"]
    );
    let files = ["a/src/index.js", "b/src/index.js"];
    assert_eq!(resolve_with_origin(&origin, &files, &["/app/src/index.js"]), ["b/src/index.js"]);
}

#[test]
fn same_file_name_in_another_directory_does_not_match() {
    assert_eq!(resolve_file_paths(&["shop/util.py"], &["tests/util.py"]), ["unscored"]);
    assert_eq!(resolve_file_paths(&["src/cart.js"], &["lib/cart.js"]), ["unscored"]);
    assert_eq!(resolve_file_paths(&["src/cart.js"], &["dist/cart.js"]), ["unknown"]);
    assert_eq!(
        resolve_file_paths(&["a.py", "util.py"], &["a.py", "/usr/lib/x/util.py"]),
        ["a.py", "unknown"]
    );
    assert_eq!(
        resolve_file_paths(&["src/index.js"], &["/x/index.js", "/x/b.js", "/x/c.js"]),
        ["unknown"; 3]
    );
}

#[test]
fn dependency_with_the_same_layout_does_not_match() {
    let files = ["src/lib.rs", "src/main.rs", "src/error.rs"];
    let dependency = "/cargo/dependency/src/lib.rs";
    assert_eq!(resolve_file_paths(&files, &["/r/src/lib.rs", dependency]), [files[0], "unknown"]);
    let actual = resolve_file_paths(&files, &["/app/src/lib.rs", "/app/src/main.rs", dependency]);
    assert_eq!(actual, [files[0], files[1], "unknown"]);
    assert_eq!(resolve_file_paths(&files, &["/app/src/lib.rs", dependency]), ["ambiguous"; 2]);
    let with_large_dependency = ["/r/src/lib.rs", "/x/src/error.rs", "/x/src/a.rs", "/x/src/b.rs"];
    assert_eq!(resolve_file_paths(&files, &with_large_dependency)[1..], ["unknown"; 3]);
}

#[test]
fn paths_from_several_machines_resolve_to_one_file() {
    let reported = ["/r/src/a.js", "/ci/src/a.js", "C:\\ci\\src\\a.js"];
    assert_eq!(resolve_file_paths(&["src/a.js"], &reported), ["src/a.js"; 3]);
    assert_eq!(resolve_file_paths(&["src/a.js"], &reported[1..]), ["src/a.js"; 2]);
}

#[test]
fn foreign_path_may_agree_with_any_exact_match() {
    let [project_path, dependency_path] = ["src/a.js", "dependency/../src/a.js"];
    for reported in [
        [project_path, dependency_path, "/ci/src/a.js"],
        [dependency_path, project_path, "/ci/src/a.js"],
    ] {
        assert_eq!(resolve_file_paths(&["src/a.js"], &reported), ["src/a.js"; 3]);
    }
}

#[test]
fn existing_file_outside_the_project_matches_only_with_the_same_content() {
    assert_eq!(resolve_file_paths(&["shop/cart.py"], &["/old/shop/cart.py"]), ["unknown"]);
    assert_eq!(resolve_file_paths(&["shop/cart.py"], &["/copy/shop/cart.py"]), ["shop/cart.py"]);
}

#[test]
fn local_and_foreign_report_roots_resolve() {
    for root in ["/r/shop", "shop", "/app/shop"] {
        let origin = ReportOrigin { roots: &[root.into()], ..DEFAULT_ORIGIN };
        assert_eq!(
            resolve_with_origin(&origin, &["cart.py", "shop/cart.py", "web/cart.py"], &["cart.py"]),
            ["shop/cart.py"]
        );
    }
}

#[test]
fn foreign_root_does_not_map_to_a_directory_by_name_alone() {
    let origin = ReportOrigin { roots: &["/app".into()], ..DEFAULT_ORIGIN };
    let files = ["app/main.py", "app/views.py", "main.py"];
    assert_eq!(resolve_with_origin(&origin, &files, &["app/views.py", "main.py"]), files[1..]);
}

#[test]
fn path_under_two_roots_is_ambiguous_even_if_one_file_is_unscored() {
    let origin = ReportOrigin { roots: &["/ci/shop".into(), "/ci/tests".into()], ..DEFAULT_ORIGIN };
    let actual =
        resolve_with_origin(&origin, &["shop/cart.py", "shop/util.py"], &["cart.py", "util.py"]);
    assert_eq!(actual, ["shop/cart.py", "ambiguous"]);
}

#[test]
fn working_directory_breaks_no_tie_if_the_report_spans_packages() {
    let origin = ReportOrigin {
        kind: &PathKind::Package,
        working_directories: &["/r/a".into()],
        ..DEFAULT_ORIGIN
    };
    let files = ["a/x/C.java", "b/x/B.java", "b/x/C.java"];
    assert_eq!(resolve_with_origin(&origin, &files, &["x/C.java"]), ["a/x/C.java"]);
    assert_eq!(
        resolve_with_origin(&origin, &files, &["x/B.java", "x/C.java"]),
        [files[1], "ambiguous"]
    );
}

#[test]
fn package_paths_resolve_by_a_unique_suffix() {
    let origin = ReportOrigin { kind: &PathKind::Package, ..DEFAULT_ORIGIN };
    let files = ["a/java/x/A.java", "b/java/x/B.java", "a/java/x/C.java", "b/java/x/C.java"];
    let actual = resolve_with_origin(&origin, &files, &["x/A.java", "x/B.java", "x/C.java"]);
    assert_eq!(actual, ["a/java/x/A.java", "b/java/x/B.java", "ambiguous"]);
}

#[test]
fn normalize_is_idempotent() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let path: String =
            (0..8).map(|_| ["/", "\\", ".", "..", "a", "C:"][random.usize(..6)]).collect();
        let normalized = normalize(&path);
        assert_eq!(normalize(&normalized), normalized, "{path}");
    }
}

#[test]
fn duplicate_and_overlong_roots_cause_no_extra_lookups() {
    struct CountingFileSystem(std::cell::Cell<usize>);

    impl FileSystem for CountingFileSystem {
        fn exists(&self, _: &str) -> bool {
            self.0.update(|count| count + 1);
            false
        }

        fn is_directory(&self, _: &str) -> bool {
            false
        }

        fn has_same_content(&self, _: &str, _: &str) -> bool {
            false
        }
    }

    let count_lookups = |roots: &[String]| {
        let file_system = CountingFileSystem(0.into());
        let reported_paths = [ReportedPath { path: "a.py", last_line: 1 }];
        PathResolver::new("/r", &[], &file_system)
            .resolve_paths(&reported_paths, &ReportOrigin { roots, ..DEFAULT_ORIGIN });
        file_system.0.get()
    };
    assert_eq!(count_lookups(&["shop".into(), "./shop/".into()]), count_lookups(&["shop".into()]));
    assert_eq!(count_lookups(&["a".repeat(MAX_ROOT_LENGTH + 1)]), count_lookups(&[]));
}

#[test]
fn resolution_keeps_the_file_name_and_is_independent_of_path_order() {
    let mut random = fastrand::Rng::with_seed(15);
    let mut generate_path = |prefixes: &[&str]| {
        let parts = [prefixes, &["", "a/", "b/"], &["", "src/"], &["x.js", "y.js", "z.js"]];
        parts.map(|choices| choices[random.usize(..choices.len())]).concat()
    };
    let mut match_count = 0;
    for _ in 0..2000 {
        let files = BTreeSet::from([(); 4].map(|()| generate_path(&[""])));
        let files = Vec::from_iter(files.iter().map(String::as_str));
        let reported = [(); 4].map(|()| {
            generate_path(&["", "../", "/r/", "dependency/../", "/ci/", "C:\\dependency\\"])
        });
        let mut reported = reported.each_ref().map(String::as_str);
        let actual = resolve_file_paths(&files, &reported);
        for (path, file) in reported.iter().zip(&actual).filter(|(_, file)| file.ends_with(".js")) {
            assert_eq!(file_name(file), file_name(path));
            match_count += 1;
        }
        reported.reverse();
        assert!(
            resolve_file_paths(&files, &reported).iter().rev().eq(&actual),
            "{files:?} {reported:?}"
        );
    }
    assert!(match_count > 1000);
}

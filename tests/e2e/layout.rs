//! Tests that the host's crates and modules import each other as docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. A crate may depend only on crates of earlier layers.
const LAYERS: [&[&str]; 11] = [
    &["core"],
    &["git", "runner", "runtime", "store"],
    &["builtins"],
    &["project"],
    &["test_runners"],
    &["engine"],
    &["analytics"],
    &["app", "mutation", "setup"],
    &["output"],
    &["export"],
    &["cli"],
];

/// The segments of a module's path in its crate.
type ModulePath = Vec<String>;
type ImportGraph = BTreeMap<ModulePath, BTreeSet<ModulePath>>;

fn get_host_directory() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn list_host_dependencies(crate_name: &str) -> Vec<String> {
    let manifest =
        fs::read_to_string(get_host_directory().join(crate_name).join("Cargo.toml")).unwrap();
    let names =
        manifest.lines().filter_map(|line| line.strip_prefix("crapgate-")?.split('.').next());
    names.map(|name| name.replace('-', "_")).collect()
}

#[test]
fn crates_depend_only_on_lower_layers() {
    assert_eq!(fs::read_dir(get_host_directory()).unwrap().count(), LAYERS.concat().len());
    for (index, layer) in LAYERS.iter().enumerate() {
        let lower_crates = LAYERS[..index].concat();
        for crate_name in *layer {
            for dependency in list_host_dependencies(crate_name) {
                assert!(
                    lower_crates.contains(&&*dependency),
                    "{crate_name} depends on {dependency}"
                );
                assert!(
                    dependency != "builtins" || *crate_name == "cli",
                    "{crate_name} depends on builtins"
                );
            }
        }
    }
}

#[test]
fn the_crate_that_holds_the_sandbox_does_not_link_the_process_runner() {
    assert!(list_host_dependencies("engine").contains(&"runner".into()));
    assert!(!list_host_dependencies("app").contains(&"runner".into()));
}

#[test]
fn modules_have_no_import_cycle() {
    for crate_name in LAYERS.concat() {
        let mut sources = BTreeMap::new();
        read_modules(get_host_directory().join(crate_name).join("src"), &[], &mut sources);
        assert_eq!(find_cycle_members(build_import_graph(&sources)), [""; 0], "in {crate_name}");
    }
}

#[test]
fn a_cycle_between_a_parent_and_its_child_is_found() {
    let sources =
        [("a", "mod b;\nuse b::{B, C};\n"), ("a::b", "use super::A;\n"), ("c", "use crate::a;\n")];
    let sources = sources.map(|(path, text)| (split_path(path), text.to_owned())).into();
    assert_eq!(find_cycle_members(build_import_graph(&sources)), ["a", "a::b"]);
}

/// Adds the text of each module below `directory` to `sources`, except the unit tests' own files.
fn read_modules(directory: PathBuf, parent: &[String], sources: &mut BTreeMap<ModulePath, String>) {
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = match name {
            "tests" | "test_support" => continue,
            "lib" | "main" => Vec::new(),
            _ => [parent, &[name.to_owned()]].concat(),
        };
        if path.is_dir() {
            read_modules(path, &module, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            sources.insert(module, fs::read_to_string(path).unwrap());
        }
    }
}

fn split_path(path: &str) -> ModulePath {
    path.split("::").map(|segment| segment.trim().to_owned()).collect()
}

/// Reads only unindented `use` declarations, which leaves out those of inline test modules.
fn build_import_graph(sources: &BTreeMap<ModulePath, String>) -> ImportGraph {
    let mut graph = ImportGraph::new();
    for (module, text) in sources {
        let imports = graph.entry(module.clone()).or_default();
        let text = format!("\n{text}")
            .replace("\npub use ", "\nuse ")
            .replace("\npub(crate) use ", "\nuse ");
        for declaration in text.split("\nuse ").skip(1) {
            let tree = declaration.split(';').next().unwrap();
            let (prefix, names) = tree.split_once('{').unwrap_or(("", tree));
            for name in
                names.trim_end_matches('}').split(',').filter(|name| !name.trim().is_empty())
            {
                let path = split_path(&format!("{prefix}{name}"));
                imports.extend(
                    resolve_import(sources, module, path).filter(|target| target != module),
                );
            }
        }
    }
    graph
}

/// The module that defines or re-exports `path`. `None` if `path` is in another crate.
fn resolve_import(
    sources: &BTreeMap<ModulePath, String>,
    importer: &[String],
    path: ModulePath,
) -> Option<ModulePath> {
    let mut target = importer.to_vec();
    for (index, segment) in path.into_iter().enumerate() {
        match segment.as_str() {
            "crate" => target.clear(),
            "super" => _ = target.pop(),
            "self" => {}
            _ => {
                target.push(segment);
                if !sources.contains_key(&target) {
                    target.pop();
                    return (index > 0).then_some(target);
                }
            }
        }
    }
    Some(target)
}

/// Removes modules that import nothing, or that nothing imports, until only cycles remain.
fn find_cycle_members(mut graph: ImportGraph) -> Vec<String> {
    loop {
        let previous = graph.clone();
        graph.retain(|module, imports| {
            imports.iter().any(|import| previous.contains_key(import))
                && previous.values().any(|other_imports| other_imports.contains(module))
        });
        if graph.len() == previous.len() {
            return graph.keys().map(|module| module.join("::")).collect();
        }
    }
}

// The analyzer for C, C++ and Objective-C. It reads them as one dialect, because a `.h` file may be
// any of them and a `.mm` file mixes two.
//
// No grammar accepts these languages before preprocessing: a macro may expand to a type, a modifier
// or part of a statement. So this reader relies only on brackets and keywords, which macros rarely
// hide, and reports a lost span where those are inconsistent.

mod declarations;
mod details;
mod expressions;
mod header;
mod keywords;
mod lexer;
mod lookahead;
mod names;
mod objective_c;
mod preprocessor;
mod reach;
mod reader;
mod statements;

use crapgate_sdk::count::{Counter, Reading, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::{Analyzer, strings};

struct CFamily;

crapgate_sdk::export_analyzer!(CFamily, outline, lexicon, mutation);

impl Analyzer for CFamily {
    const NAME: &str = "cpp";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![
            Language {
                name: "cpp".into(),
                analysis_version: 1,
                extensions: strings(&[
                    "c", "cc", "cpp", "cxx", "c++", "cppm", "ixx", "h", "hh", "hpp", "hxx", "h++",
                    "inl", "ipp", "tpp",
                ]),
                shebangs: Vec::new(),
                test_files: strings(&[
                    "*_test.c",
                    "*_test.cc",
                    "*_test.cpp",
                    "*_unittest.cc",
                    "*_unittest.cpp",
                ]),
                dependency_folders: strings(&["vcpkg_installed", "CMakeFiles"]),
                manifests: strings(&[
                    "CMakeLists.txt",
                    "meson.build",
                    "conanfile.txt",
                    "conanfile.py",
                    "vcpkg.json",
                ]),
            },
            Language {
                name: "objectivec".into(),
                analysis_version: 1,
                extensions: strings(&["m", "mm"]),
                shebangs: Vec::new(),
                test_files: strings(&["*Tests.m", "*Tests.mm"]),
                dependency_folders: strings(&["Pods", "Carthage"]),
                manifests: strings(&["Podfile", "Podfile.lock", "Cartfile", "*.podspec"]),
            },
        ]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        let mut counter = Counter::new(&source.text, wanted).with_keywords(keywords::is_keyword);
        let lexer_output = lexer::tokenize(&source.text, &mut counter);
        reader::Reader::new(&source.text, &lexer_output, counter).read_source()
    }
}

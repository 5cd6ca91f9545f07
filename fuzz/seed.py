"""Fills corpus/TARGET from the repository's tests, and writes the dictionary corpus/TARGET.dict."""

import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RUST_LITERAL = re.compile(r"""r(#*)"(.*?)"\1|"((?:\\.|[^"\\])*)"|'(?:\\.|[^'\\])'|//[^\n]*""", re.DOTALL)
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
BASELINE_STAMP = f"# commit={'a' * 40} run_kind=verify"
TEST_RESULTS = '{"unit":{"failures":["a::b%20c"],"tests_total":3,"tests_skipped":0,"retried_passes":["d"]}}'

# The source files whose string literals form each target's dictionary. The default is the analyzer's.
KEYWORD_SOURCES = {
    "lcov": "lanes/lcov/src/*.rs",
    "coverprofile": "lanes/coverprofile/src/*.rs",
    "ratchet": "host/core/src/ratchet/file.rs",
    "baseline": "host/core/src/baseline.rs",
    "paths": "host/core/src/paths/*.rs",
}
BRACE_TARGETS = {"cpp", "go", "java"}
# The files that seed each target. Each string literal of a Rust file is one seed.
SEED_PATTERNS = {
    "lcov": ["tests/fixtures/**/*.info", "tests/fixtures/**/*.lcov", "tests/e2e/**/*.rs"],
    "coverprofile": ["tests/fixtures/coverage/go/*.out", "tests/fixtures/coverage/go/go.mod"],
    "ratchet": ["tests/fixtures/**/*ratchet.tsv", "host/core/src/tsv.rs", "tests/e2e/gate/*.rs"],
    "baseline": ["host/core/src/tsv.rs", "tests/e2e/gate/*.rs"],
}
ANALYZER_SEED_PATTERNS = ["tests/fixtures/analyzers/*/*", "tests/e2e/languages/**/*.rs"]
# The tests generate these formats with the binary, so no fixture contains an example.
INLINE_SEEDS = {
    "ratchet": "# crapgate-ratchet=1\n# analysis go=1\na.go\tf()\t12.5\tb1f\t30\t2030-01-01\t2030-04-01\tme\twhy\n",
    "baseline": f"{BASELINE_STAMP} results={TEST_RESULTS}\n" + "\t".join("1" * 16),
}


def unescape_match(match: re.Match[str]) -> str:
    return ESCAPES.get(match[1], match[1])


def extract_string_literals(rust_source: str) -> Iterator[str]:
    for _, raw, escaped in RUST_LITERAL.findall(rust_source):
        if raw or escaped:
            yield raw or re.sub(r"\\(.)", unescape_match, escaped, flags=re.DOTALL)


def generate_path_seeds() -> Iterator[str]:
    """Yields each unit test's paths, with each line tag that src/paths.rs accepts at each position."""
    for test in (ROOT / "host/core/src/paths/tests.rs").read_text(encoding="utf-8").split("#[test]"):
        paths = list(extract_string_literals(test))
        for index in range(1, len(paths)):
            for tag in "lrof":
                tags = "s" * index + tag + "l" * len(paths)
                yield "".join(f"{tag}{path}\n" for tag, path in zip(tags, paths, strict=False))


def generate_seeds(target: str) -> Iterator[str]:
    if target == "paths":
        yield from generate_path_seeds()
        return
    yield INLINE_SEEDS.get(target, "")
    for pattern in SEED_PATTERNS.get(target, ANALYZER_SEED_PATTERNS):
        for path in ROOT.glob(pattern):
            text = path.read_text(encoding="utf-8")
            yield from extract_string_literals(text) if path.suffix == ".rs" else [text]


def collect_keywords(target: str) -> set[str]:
    files = list(ROOT.glob(KEYWORD_SOURCES.get(target, f"analyzers/{target}/**/*.rs")))
    if target in BRACE_TARGETS:
        files += ROOT.glob("analyzers/shared/braces/src/*.rs")
    keywords: set[str] = set()
    for path in files:
        for literal in extract_string_literals(path.read_text(encoding="utf-8")):
            # A literal with a backtick is usually an error message.
            if "`" not in literal:
                keywords.update(word for word in literal.split() if len(word) < 24)
    return keywords


def main(target: str) -> None:
    corpus = ROOT / "fuzz/corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in generate_seeds(target):
        (corpus / hashlib.sha1(seed.encode()).hexdigest()).write_bytes(seed.encode())
    entries = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(collect_keywords(target)))
    corpus.with_suffix(".dict").write_text("".join(f'"{entry}"\n' for entry in entries), encoding="ascii")


if __name__ == "__main__":
    main(sys.argv[1])

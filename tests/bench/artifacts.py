"""Time `coverage --reuse-artifacts` on 100 MB of JSON, structured as each coverage tool writes it.

Every file in a report is a scored source, so every entry is joined and stored.
"""
import json
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import Tools, compare_commands, init_repository

REPORT_BYTES = 100_000_000
FUNCTION_COUNT = 20
DECISIONS_PER_FUNCTION = 4

Json = dict[str, Any]


@dataclass(frozen=True)
class Producer:
    """A coverage tool, with a source file in its language and generators for its report."""

    parser: str
    language: str
    suffix: str
    source: str
    create_entry: Callable[[Path], tuple[str, Json]]
    render_document: Callable[[Json], str]


def generate_python_function(index: int) -> str:
    decisions = "".join(f"    if a > {index}:\n        a = g(a)\n    a += {index}\n" for index in range(DECISIONS_PER_FUNCTION))
    return f"def f{index}(a):\n{decisions}    return a\n"


def generate_javascript_function(index: int) -> str:
    decisions = "".join(f"  if (a > {index}) {{\n    a = g(a); }}\n  a += {index};\n" for index in range(DECISIONS_PER_FUNCTION))
    return f"function f{index}(a) {{\n{decisions}}}\n"


LINES_PER_FUNCTION = 2 + 3 * DECISIONS_PER_FUNCTION
START_LINES = [1 + LINES_PER_FUNCTION * index for index in range(FUNCTION_COUNT)]


def list_decision_lines(start_lines: list[int]) -> list[int]:
    """Return the `if` lines of the functions at `start_lines`. The reports show none of them as taken."""
    return [start + 1 + 3 * index for start in start_lines for index in range(DECISIONS_PER_FUNCTION)]


def create_coveragepy_region(start_lines: list[int], header_lines: list[int]) -> Json:
    decisions = list_decision_lines(start_lines)
    returns = [start + LINES_PER_FUNCTION - 1 for start in start_lines]
    executed = sorted(header_lines + returns + [line + offset for line in decisions for offset in (0, 2)])
    decision_count = len(decisions)
    summary: Json = {"covered_lines": len(executed), "num_statements": len(executed) + decision_count}
    summary |= {"missing_lines": decision_count, "excluded_lines": 0, "num_branches": 2 * decision_count}
    summary |= dict.fromkeys(["num_partial_branches", "covered_branches", "missing_branches"], decision_count)
    for prefix in ["", "statements_", "branches_"]:
        summary |= {f"percent_{prefix}covered": 1300 / 21, f"percent_{prefix}covered_display": "62"}
    return {
        "executed_lines": executed,
        "summary": summary,
        "missing_lines": [line + 1 for line in decisions],
        "excluded_lines": [],
        "executed_branches": [[line, line + 2] for line in decisions],
        "missing_branches": [[line, line + 1] for line in decisions],
    }


def create_coveragepy_entry(file: Path) -> tuple[str, Json]:
    functions = {f"f{index}": create_coveragepy_region([start], []) | {"start_line": start} for index, start in enumerate(START_LINES)}
    functions[""] = create_coveragepy_region([], START_LINES) | {"start_line": 1}
    file_region = create_coveragepy_region(START_LINES, START_LINES)
    return f"src/{file.name}", file_region | {"functions": functions, "classes": {"": file_region | {"start_line": 1}}}


def render_coveragepy_document(files: Json) -> str:
    meta = {"format": 3, "version": "7.18.1", "branch_coverage": True, "show_contexts": False}
    return json.dumps({"meta": meta, "files": files, "totals": create_coveragepy_region([], [])["summary"]})


def create_istanbul_entry(file: Path) -> tuple[str, Json]:
    def create_span(line: int, column: int, end_line: int) -> Json:
        return {"start": {"line": line, "column": column}, "end": {"line": end_line, "column": 14}}

    def create_function(index: int, start: int) -> Json:
        body = create_span(start, 15, start + LINES_PER_FUNCTION - 1)
        return {"name": f"f{index}", "decl": create_span(start, 9, start), "loc": body, "line": start}

    def create_branch(line: int) -> Json:
        location = create_span(line, 2, line + 1)
        return {"loc": location, "type": "if", "locations": [location, {"start": {}, "end": {}}], "line": line}

    decisions = list_decision_lines(START_LINES)
    statements = [(line + offset, hits) for line in decisions for offset, hits in enumerate([7, 0, 7])]
    tables: dict[str, list[Any]] = {
        "statementMap": [create_span(line, 2, line) for line, _ in statements],
        "fnMap": [create_function(index, start) for index, start in enumerate(START_LINES)],
        "branchMap": [create_branch(line) for line in decisions],
        "s": [hits for _, hits in statements],
        "f": [7] * FUNCTION_COUNT,
        "b": [[0, 7]] * len(decisions),
    }
    return str(file), {"path": str(file)} | {name: dict(enumerate(rows)) for name, rows in tables.items()}


def render_istanbul_document(files: Json) -> str:
    return json.dumps(files, separators=(",", ":"))


PYTHON_SOURCE = "".join(map(generate_python_function, range(FUNCTION_COUNT)))
JAVASCRIPT_SOURCE = "".join(map(generate_javascript_function, range(FUNCTION_COUNT)))
PRODUCERS = [
    Producer("coveragepy", "python", "py", PYTHON_SOURCE, create_coveragepy_entry, render_coveragepy_document),
    Producer("istanbul", "javascript", "js", JAVASCRIPT_SOURCE, create_istanbul_entry, render_istanbul_document),
]


def generate_repository(producer: Producer, repo: Path) -> None:
    entry_bytes = len(producer.render_document(dict([producer.create_entry(repo)]))) - len(producer.render_document({}))
    files = [repo / f"src/file{index}.{producer.suffix}" for index in range(REPORT_BYTES // entry_bytes + 1)]
    (repo / "src").mkdir()
    for index, file in enumerate(files):
        # Each file has unique content, so that a content-addressed cache cannot deduplicate them.
        file.write_text(producer.source.replace("g(a)", f"g{index}(a)"))
    lane = f'name = "tests"\ncommand = "true"\nartifact = "report.json"\nparser = "{producer.parser}"\n'
    init_repository(repo, producer.language, f'\n[[lane]]\n{lane}scopes = ["src"]\n', ignored_path="report.json")
    # Both tools reject a report that may be older than a source.
    time.sleep(2)
    (repo / "report.json").write_text(producer.render_document(dict(map(producer.create_entry, files))))


def compare_artifact_reuse(tools: Tools) -> None:
    for producer in PRODUCERS:
        with tempfile.TemporaryDirectory() as temporary_directory:
            repo = Path(temporary_directory).resolve()
            # A child inherits its parent's peak memory, so the report is generated in another process.
            with ProcessPoolExecutor(1) as executor:
                executor.submit(generate_repository, producer, repo).result()
            commands = {name: [tool, "coverage", "--reuse-artifacts"] for name, tool in tools.items()}
            compare_commands(f"`coverage --reuse-artifacts`, 100 MB of {producer.parser}", commands, repo)

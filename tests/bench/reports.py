"""Time crapgate on a large report of each format, and measure its memory on 1 GB of lcov.

usage: reports.py CRAPGATE DIR

The sources and reports are generated in DIR, and each report is deleted once it is measured.
Times are user plus system CPU time of the whole process, so other load on the machine has little effect.
"""
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

MB = 1_000_000
SOURCE_COUNT = 200
FUNCTION_COUNT = 40
LINES_PER_FUNCTION = 6
ROUND_COUNT = 3
START_LINES = [1 + LINES_PER_FUNCTION * index for index in range(FUNCTION_COUNT)]
# The line offset and hit count of each statement in a function. The first is an `if` that is never taken.
STATEMENT_HITS = [(1, 7), (2, 0), (4, 7)]
# The line number, the hit count and whether the line has a branch, for each statement in a file.
LINES = [(start + offset, hits, offset == 1) for start in START_LINES for offset, hits in STATEMENT_HITS]
SOURCE = "".join(f"function f{start}(a) {{\n  if (a) {{\n    g(a);\n  }}\n  h(a);\n}}\n" for start in START_LINES)
PATH_PLACEHOLDER = "@PATH@"


@dataclass(frozen=True)
class Format:
    """A report is `header`, many copies of one file's `entry` joined by `separator`, and `footer`."""

    name: str
    entry: str
    header: str = ""
    separator: str = ""
    footer: str = ""
    expected_coverage: float = 1 / 2


def to_compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def create_lcov_format() -> Format:
    functions = "".join(f"FN:{start},f{start}\nFNDA:7,f{start}\n" for start in START_LINES)
    lines = "".join(f"DA:{line},{hits}\n" for line, hits, _ in LINES)
    branches = "".join(f"BRDA:{start + 1},0,0,0\nBRDA:{start + 1},0,1,7\n" for start in START_LINES)
    return Format("lcov", f"SF:{PATH_PLACEHOLDER}\n{functions}{lines}{branches}end_of_record\n")


def create_coveragepy_format() -> Format:
    def create_region(start_lines: list[int]) -> dict[str, object]:
        return {
            "executed_lines": [start + offset for start in start_lines for offset in (1, 4)],
            "summary": {"covered_lines": 2 * len(start_lines), "num_statements": 3 * len(start_lines)},
            "missing_lines": [start + 2 for start in start_lines],
            "excluded_lines": [],
            "executed_branches": [[start + 1, start + 4] for start in start_lines],
            "missing_branches": [[start + 1, start + 2] for start in start_lines],
        }

    file = create_region(START_LINES) | {"functions": {f"f{start}": create_region([start]) for start in START_LINES}}
    return Format("coveragepy", f'"{PATH_PLACEHOLDER}":{to_compact_json(file)}', '{"files":{', ",", "}}")


def create_istanbul_format() -> Format:
    def create_span(line: int, column: int, end_line: int) -> object:
        return {"start": {"line": line, "column": column}, "end": {"line": end_line, "column": None}}

    def index_values(values: Iterable[object]) -> dict[int, object]:
        return dict(enumerate(values))

    file = {
        "path": PATH_PLACEHOLDER,
        "statementMap": index_values(create_span(line, 2, line) for line, _, _ in LINES),
        "fnMap": index_values({"name": f"f{line}", "decl": create_span(line, 9, line), "loc": create_span(line, 15, line + 5)} for line in START_LINES),
        "branchMap": index_values({"type": "if", "loc": create_span(line + 1, 2, line + 3), "line": line + 1} for line in START_LINES),
        "s": index_values(hits for _, hits, _ in LINES),
        "f": index_values(7 for _ in START_LINES),
        "b": index_values([0, 7] for _ in START_LINES),
    }
    return Format("istanbul", f'"{PATH_PLACEHOLDER}":{to_compact_json(file)}', "{", ",", "}")


def create_cobertura_format() -> Format:
    branch_attributes = {True: 'branch="true" condition-coverage="50% (1/2)"', False: 'branch="false"'}
    lines = "".join(f'<line number="{line}" hits="{hits}" {branch_attributes[has_branch]}/>\n' for line, hits, has_branch in LINES)
    entry = f'<class name="c" filename="{PATH_PLACEHOLDER}"><methods/><lines>\n{lines}</lines></class>\n'
    header = "<coverage><packages><package><classes>"
    footer = "</classes></package></packages></coverage>"
    return Format("cobertura", entry, header, footer=footer)


def create_clover_format() -> Format:
    type_attributes = {True: 'type="cond" truecount="1" falsecount="1"', False: 'type="stmt"'}
    lines = "".join(f'<line num="{line}" count="{hits}" {type_attributes[has_branch]}/>\n' for line, hits, has_branch in LINES)
    return Format("clover", f'<file path="{PATH_PLACEHOLDER}">\n{lines}</file>\n', "<coverage><project>", footer="</project></coverage>")


def create_jacoco_format() -> Format:
    counts = [("INSTRUCTION", 3, 9), ("BRANCH", 1, 1), ("LINE", 1, 2), ("COMPLEXITY", 1, 1), ("METHOD", 0, 1)]
    counters = "".join(f'<counter type="{kind}" missed="{missed}" covered="{covered}"/>' for kind, missed, covered in counts)
    methods = "".join(f'<method name="f{start}" desc="(I)V" line="{start + 1}">{counters}</method>' for start in START_LINES)
    lines = "".join(f'<line nr="{line}" mi="0" ci="{hits}" mb="{has_branch:d}" cb="{has_branch:d}"/>' for line, hits, has_branch in LINES)
    entry = f'<class name="C" sourcefilename="{PATH_PLACEHOLDER}">{methods}</class><sourcefile name="{PATH_PLACEHOLDER}">{lines}</sourcefile>'
    return Format("jacoco", entry, '<report><package name="">', footer="</package></report>")


def create_coverprofile_format() -> Format:
    blocks = "".join(f"example.com/shop/{PATH_PLACEHOLDER}:{line}.3,{line}.9 1 {hits}\n" for line, hits, _ in LINES)
    return Format("coverprofile", blocks, "mode: count\n", expected_coverage=2 / 3)


def create_llvm_cov_format() -> Format:
    def create_function(start: int) -> object:
        regions = [[start + offset, 3, start + offset, 9, hits, 0, 0, 0] for offset, hits in STATEMENT_HITS]
        branches = [[start + 1, 7, start + 1, 8, 0, 7, 0, 0, 4]]
        return {"branches": branches, "count": 7, "filenames": [PATH_PLACEHOLDER], "name": f"_Z1f{start}", "regions": regions}

    entry = ",".join(to_compact_json(create_function(start)) for start in START_LINES)
    return Format("llvm-cov", entry, '{"data":[{"files":[],"functions":[', ",", "]}]}")


def get_source_path(index: int) -> str:
    return f"src/file{index % SOURCE_COUNT}.js"


def get_distinct_path(index: int) -> str:
    return get_source_path(index) if index < SOURCE_COUNT else f"elsewhere/part{index // SOURCE_COUNT}/other{index}.js"


def get_same_name_path(index: int) -> str:
    return get_source_path(index) if index < SOURCE_COUNT else f"elsewhere/part{index // SOURCE_COUNT}/{get_source_path(index)}"


# Each maps the index of a report entry to its path. After the first SOURCE_COUNT entries, a path is that
# of a source again, that of an unscored file, or that of an unscored file with a source's name.
PATH_GENERATORS = {"repeated": get_source_path, "distinct": get_distinct_path, "same names": get_same_name_path}


def write_report(path: Path, report_format: Format, min_bytes: int, generate_path: Callable[[int], str]) -> None:
    with path.open("w") as report:
        byte_count = report.write(report_format.header)
        index = 0
        while byte_count < min_bytes:
            byte_count += report.write((report_format.separator if index else "") + report_format.entry.replace(PATH_PLACEHOLDER, generate_path(index)))
            index += 1
        report.write(report_format.footer)


def time_score_command(crapgate: str, directory: Path, report_format: Format) -> tuple[float, float]:
    """Return CPU seconds and peak megabytes. Exit if any function's coverage is not the expected value."""
    with (directory / "scores.json").open("w+") as scores:
        command = [crapgate, "score", "src", "--json", "--coverage", "report"]
        process = subprocess.Popen(command, cwd=directory, stdout=scores)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"crapgate exited with code {process.returncode} on the {report_format.name} report")
        scores.seek(0)
        coverages = [function["cov"] for function in json.load(scores)["functions"]]
    if coverages != [report_format.expected_coverage] * (SOURCE_COUNT * FUNCTION_COUNT):
        sys.exit(f"the {report_format.name} report did not give every function a coverage of {report_format.expected_coverage}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / MB


def measure_format(crapgate: str, directory: Path, report_format: Format, min_bytes: int, path_mode: str) -> None:
    report = directory / "report"
    write_report(report, report_format, min_bytes, PATH_GENERATORS[path_mode])
    megabytes = report.stat().st_size / MB
    runs = [time_score_command(crapgate, directory, report_format) for _ in range(ROUND_COUNT if min_bytes < 1000 * MB else 1)]
    report.unlink()
    seconds = statistics.median(cpu_seconds for cpu_seconds, _ in runs)
    peak_mb = max(run_peak_mb for _, run_peak_mb in runs)
    cells = f"{megabytes:.0f} | {seconds:.2f} | {megabytes / seconds:.0f} | {peak_mb:.0f}"
    print(f"| {report_format.name} | {path_mode} | {cells} |", flush=True)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    crapgate = str(Path(sys.argv[1]).resolve())
    directory = Path(sys.argv[2]) / "reports"
    (directory / "src").mkdir(parents=True, exist_ok=True)
    (directory / "go.mod").write_text("module example.com/shop\n")
    for index in range(SOURCE_COUNT):
        (directory / get_source_path(index)).write_text(SOURCE)
    print("\n| Format | Files | MB | CPU s | MB/s | Peak MB |\n|---|---|---|---|---|---|")
    formats = [
        create_clover_format(),
        create_cobertura_format(),
        create_coveragepy_format(),
        create_coverprofile_format(),
        create_istanbul_format(),
        create_jacoco_format(),
        create_lcov_format(),
        create_llvm_cov_format(),
    ]
    for report_format in formats:
        measure_format(crapgate, directory, report_format, 100 * MB, "repeated")
    for path_mode in PATH_GENERATORS:
        measure_format(crapgate, directory, create_lcov_format(), 1000 * MB, path_mode)


if __name__ == "__main__":
    main()

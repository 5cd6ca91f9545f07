"""A lane for the `.resultset.json` that Ruby's SimpleCov writes."""

import json
import re
from typing import Any

from componentize_py_types import Err
from wit_world import exports
from wit_world.imports import coverage_output, report_input
from wit_world.imports import coverage_types as types
from wit_world.imports.identity_types import Plugin

# {"RSpec": {"coverage": {
HEAD = re.compile(rb'\s*\{\s*"[^"]*"\s*:\s*\{\s*"coverage"\s*:\s*\{')


class Identity(exports.Identity):
    def describe(self) -> Plugin:
        return Plugin(name="simplecov", version="0.1.0", languages=[], format="simplecov")


class Lane(exports.Lane):
    def recognizes(self, head: bytes) -> bool:
        return HEAD.match(head) is not None

    def parse(self) -> types.Report:
        has_branches = False
        # Any other exception is a trap, which blames the plugin and not the report.
        try:
            for suite in json.loads(b"".join(iter(report_input.read, b""))).values():
                for path, data in suite["coverage"].items():
                    has_branches |= "branches" in data
                    coverage_output.emit(file_coverage(path, data))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Err(f"it is no SimpleCov result set: {error}") from error
        return types.Report(
            producer="SimpleCov",
            roots=[],
            path_kind=types.PathKind_File(),
            column_unit=types.ColumnUnit.BYTES,
            branches_measured=has_branches,
            warnings=[],
        )

    def declared_prefix(self, head: str) -> str | None:
        return None


def file_coverage(path: str, data: dict[str, Any]) -> types.FileCoverage:
    statements = [
        types.Statement(types.Position(line, None), end=None, hits=int(hits > 0), weight=1, key=0)
        for line, hits in enumerate(data["lines"], start=1)
        if hits is not None
    ]
    outcomes = [
        types.Outcome(position(decision), block_end=None, key=key, taken=hits > 0)
        for decision, ways in data.get("branches", {}).items()
        for key, hits in enumerate(ways.values())
    ]
    return types.FileCoverage(
        path=path,
        statements=statements,
        outcomes=outcomes,
        line_tallies=[],
        functions=[],
        lists_all_functions=False,
        measures_headers=False,
        excluded_lines=[],
    )


def position(decision: str) -> types.Position:
    """Reads `[:if, ID, LINE, COLUMN, END_LINE, END_COLUMN]`."""
    line, column = (int(number) for number in decision.split(",")[2:4])
    if not (0 <= line < 2**32 and 0 <= column < 2**32):
        raise ValueError(f"{decision} is no position")
    return types.Position(line, column)

"""Time calls to a running MCP server and edits in a running language server."""
import itertools
import json
import re
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from timing import ROUND_COUNT, Timing, Tools, print_rows

SOAK_TEST_ITERATIONS = 10_000
MIN_BUFFER_LINES = 2_000

Json = dict[str, Any]


class Server:
    """A JSON-RPC client for a child process that runs an MCP server or a language server."""

    def __init__(self, command: list[str], working_directory: Path) -> None:
        self.process = subprocess.Popen(command, cwd=working_directory, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.input = cast("IO[bytes]", self.process.stdin)
        self.output = cast("IO[bytes]", self.process.stdout)
        self.is_lsp = command[1] == "lsp"
        self.message_count = 0

    def send_message(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) if self.is_lsp else body + b"\n")
        self.input.flush()

    def read_message(self) -> bytes:
        line = self.output.readline()
        if not self.is_lsp:
            return line
        self.output.readline()
        return self.output.read(int(line.split()[1]))

    def send_request(self, method: str, params: Json) -> bytes:
        self.message_count += 1
        self.send_message({"id": self.message_count, "method": method, "params": params})
        return self.read_message()

    def call_tool(self, tool: str, arguments: Json) -> None:
        response = self.send_request("tools/call", {"name": tool, "arguments": arguments})
        if not re.search(rb'"isError": ?false', response):
            raise SystemExit(f"{tool} failed: {response[:500]!r}")

    def get_resident_mb(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) / 1024

    def time_operation(self, operation: Callable[[], None]) -> Timing:
        start_time = time.perf_counter()
        operation()
        return Timing(time.perf_counter() - start_time, self.get_resident_mb())

    def run_soak_test(self, title: str, operation: Callable[[], None]) -> None:
        """Repeat `operation`, and print the resident memory early and at the end, to reveal a leak."""
        samples_mb = []
        for _ in range(10):
            for _ in range(SOAK_TEST_ITERATIONS // 10):
                operation()
            samples_mb.append(self.get_resident_mb())
        print(f"| {title}: MB after the first 1,000, and after {SOAK_TEST_ITERATIONS:,} | crapgate | | | {samples_mb[0]:.0f}, {samples_mb[-1]:.0f} |")

    def close(self) -> None:
        self.input.close()
        self.process.wait()


def compare_mcp(tools: Tools, repo: Path, calls: dict[str, Json]) -> None:
    servers = {name: Server([tool, "mcp"], repo) for name, tool in tools.items()}
    for server in servers.values():
        client = {"name": "bench", "version": "1"}
        server.send_request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        server.send_message({"method": "notifications/initialized"})
    for tool, arguments in calls.items():
        timings_by_tool: dict[str, list[Timing]] = {name: [] for name in servers}
        for _ in range(1 + ROUND_COUNT):
            for name, server in servers.items():
                timings_by_tool[name].append(server.time_operation(partial(server.call_tool, tool, arguments)))
        print_rows(f"Warm MCP `{tool}`", timings_by_tool)
    call_cycle = itertools.cycle(calls.items())
    servers["crapgate"].run_soak_test("MCP calls", lambda: servers["crapgate"].call_tool(*next(call_cycle)))
    for server in servers.values():
        server.close()


def time_lsp(crapgate: str, repo: Path) -> None:
    line_counts = {file: file.read_bytes().count(b"\n") for file in sorted(repo.glob("src/**/*.py"))}
    file = min((file for file in line_counts if line_counts[file] >= MIN_BUFFER_LINES), key=line_counts.__getitem__)
    text = file.read_text()
    server = Server([crapgate, "lsp"], repo)
    server.send_request("initialize", {})
    document = {"uri": file.as_uri(), "languageId": "python", "version": 0, "text": text}
    server.send_message({"method": "textDocument/didOpen", "params": {"textDocument": document}})
    server.read_message()

    def edit_buffer() -> None:
        server.message_count += 1
        edited_text = f"{text}\ndef too_complex(a):\n    return {'a or ' * 6}{server.message_count}\n"
        change = {"textDocument": {"uri": file.as_uri(), "version": server.message_count}, "contentChanges": [{"text": edited_text}]}
        server.send_message({"method": "textDocument/didChange", "params": change})
        if b"too_complex(a)" not in server.read_message():
            raise SystemExit("the language server sent no diagnostic for too_complex(a)")

    timings = [server.time_operation(edit_buffer) for _ in range(1 + ROUND_COUNT)]
    print_rows(f"Diagnostics after an edit, {line_counts[file]:,} lines", {"crapgate": timings})
    server.run_soak_test("Edits", edit_buffer)
    server.close()

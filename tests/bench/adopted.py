"""Time the common commands on a clone of a corpus that has a ratchet file and a run of each tool."""
import json
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import servers
from timing import GIT, Tools, compare_commands, restore_state, save_state, time_command

EDITED_PATH = "src/django/django/utils/text.py"
FUNCTION_NAME = "wrap"
COMPLEX_FUNCTION = "\n\ndef too_complex(a):\n    return a or a or a or a or a or a or a\n"


def set_up_repository(tools: Tools, corpus: Path, repo: Path) -> None:
    crapgate, crapkit = tools["crapgate"], tools["crapkit"]
    subprocess.run(["git", "clone", "-q", "--no-local", str(corpus), "."], cwd=repo, check=True)
    # Like git, both tools reread a file whose modification time is not older than its cache entry.
    time.sleep(3)
    commands = [
        [crapkit, "coverage"],
        [crapkit, "ratchet", "seed"],
        [crapgate, "ratchet", "migrate"],
        ["git", "add", "-A"],
        [*GIT, "commit", "-qm", "adopt"],
        [crapkit, "verify"],
        [crapgate, "verify"],
    ]
    for command in commands:
        subprocess.run(command, cwd=repo, check=True, capture_output=True)


def compare_warm_runs(tools: Tools, repo: Path, arguments: list[str], stdin: Path | None = None) -> None:
    commands = {name: [tool, *arguments] for name, tool in tools.items()}
    compare_commands(f"Warm `{arguments[0]}`, python", commands, repo, stdin=stdin)


def append_to_edited_file(repo: Path, text: str) -> None:
    with (repo / EDITED_PATH).open("a") as source:
        source.write(text)


def compare_daily_commands(tools: Tools, repo: Path) -> None:
    for arguments in [["worklist", "--json"], ["next-item"], ["brief", EDITED_PATH, FUNCTION_NAME, "--json"]]:
        compare_warm_runs(tools, repo, arguments)
    compare_warm_runs(tools, repo, ["report"])
    print(f"| Size of the report | crapgate | {(repo / '.crapgate/report.html').stat().st_size // 1000} kB | | |")


def compare_review_commands(tools: Tools, repo: Path) -> None:
    with tempfile.TemporaryDirectory() as backup_directory:
        save_state(tools, repo, Path(backup_directory))
        clear_token_cache = partial(restore_state, tools, Path(backup_directory))
        commands = {name: [tool, "duplication"] for name, tool in tools.items()}
        compare_commands("Cold `duplication`, python", commands, repo, before_each=clear_token_cache)
    compare_warm_runs(tools, repo, ["duplication"])
    append_to_edited_file(repo, COMPLEX_FUNCTION)
    for command in ["duplication", "deadcode", "coupling", "signals"]:
        compare_commands(f"`{command} --base`, python", {"crapgate": [tools["crapgate"], command, "--base", "HEAD"]}, repo)


def compare_agent_interfaces(tools: Tools, repo: Path) -> None:
    calls: dict[str, dict[str, str]] = {
        "list_worklist": {},
        "get_next_item": {},
        "get_function_brief": {"path": EDITED_PATH, "name": FUNCTION_NAME},
        "check_gate": {"path": EDITED_PATH},
    }
    servers.compare_mcp(tools, repo, calls)
    servers.time_lsp(tools["crapgate"], repo)
    append_to_edited_file(repo, COMPLEX_FUNCTION)
    with tempfile.TemporaryDirectory() as temporary_directory:
        event_path = Path(temporary_directory, "event.json")
        standalone_file = Path(temporary_directory, "standalone.py")
        standalone_file.write_text(COMPLEX_FUNCTION)
        for file, title in [(repo / EDITED_PATH, "python"), (standalone_file, "no config")]:
            fields = {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"file_path": str(file)}}
            event_path.write_text(json.dumps(fields | {"cwd": str(file.parent), "session_id": "bench"}))
            commands = {name: [tool, "claude-hook"] for name, tool in tools.items()}
            compare_commands(f"`claude-hook`, {title}", commands, file.parent, stdin=event_path)


def compare_gate_commands(tools: Tools, repo: Path) -> None:
    append_to_edited_file(repo, "\n\ndef added(value):\n    return value or None\n")
    subprocess.run(["git", "add", EDITED_PATH], cwd=repo, check=True)
    # `verify` runs last, since it adds the edited file to the cache that the other commands read.
    for arguments in [["hook-precommit"], ["rescore", EDITED_PATH, "--gate"], ["verify"]]:
        for name, tool in tools.items():
            store = repo / f".{name}/crap.sqlite"
            initial_size = store.stat().st_size
            time_command([tool, *arguments], repo)
            if growth := store.stat().st_size - initial_size:
                print(f"| Store growth for one edit | {name} | {growth // 1024} KB | | |")
        compare_warm_runs(tools, repo, arguments)


PARTS = {
    "review": compare_review_commands,
    "daily": compare_daily_commands,
    "agents": compare_agent_interfaces,
    "gates": compare_gate_commands,
}


def compare_parts(tools: Tools, corpus: Path, parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        set_up_repository(tools, corpus, Path(temporary_directory))
        for part in parts:
            PARTS[part](tools, Path(temporary_directory))
            subprocess.run(["git", "reset", "-q", "--hard"], cwd=temporary_directory, check=True)

"""Time whole processes in interleaved rounds, and print their medians as rows of a Markdown table."""
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROUND_COUNT = 9
# A command that takes longer than SLOW_THRESHOLD_SECONDS gets only SLOW_ROUND_COUNT rounds.
SLOW_ROUND_COUNT = 3
SLOW_THRESHOLD_SECONDS = 2.0
# In a cold benchmark, a slow command that takes this many times crapgate's time is not repeated.
SINGLE_RUN_RATIO = 20
STATE_DIRECTORIES = ["built-in/.crapgate", "pinned/.crapgate", ".crapgate", ".crapkit", ".fallow", ".complexipy_cache"]
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"]

Command = list[str]
# The executable of each tool, by name.
Tools = dict[str, str]

# The results so far, by benchmark title and then by tool name.
MEDIAN_SECONDS: dict[str, dict[str, float]] = {}


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float


def time_command(command: Command, working_directory: Path, stdin: Path | None = None) -> Timing:
    with open(stdin or os.devnull) as input_file:
        start_time = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=working_directory, stdin=input_file, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start_time
    process.returncode = os.waitstatus_to_exitcode(status)
    # The other tools exit with 1 or 2 when they have findings, as does a hook that reads `stdin`.
    must_exit_zero = Path(command[0]).name in ("crapgate", "crapkit", "taskset") and not stdin
    if process.returncode not in ([0] if must_exit_zero else [0, 1, 2]):
        sys.exit(f"{' '.join(command)} exited with code {process.returncode} in {working_directory}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def remove_state(directory: Path) -> None:
    for name in STATE_DIRECTORIES:
        shutil.rmtree(directory / name, ignore_errors=True)


def save_state(tools: Tools, repo: Path, backup_directory: Path) -> None:
    for name in tools:
        shutil.copytree(repo / f".{name}", backup_directory / name)


def restore_state(tools: Tools, backup_directory: Path, repo: Path) -> None:
    for name in tools:
        shutil.rmtree(repo / f".{name}")
        shutil.copytree(backup_directory / name, repo / f".{name}")


def init_repository(repo: Path, language: str, lane_config: str = "", ignored_path: str = "") -> None:
    """Commit `repo`/src to a new git repository, with a config that crapgate and crapkit both read."""
    scope = f'[[scope]]\nname = "src"\npaths = ["src"]\nlanguages = ["{language}"]\n'
    (repo / "crapkit.toml").write_text(scope + (lane_config or "coverage_optional = true\n"))
    (repo / ".gitignore").write_text("\n".join([*STATE_DIRECTORIES, ignored_path]))
    for arguments in [["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "sources"]]:
        subprocess.run([*GIT, *arguments], cwd=repo, check=True)


def print_rows(title: str, timings_by_tool: dict[str, list[Timing]]) -> None:
    """Print each tool's median time, and its ratio to that of the first tool, which is crapgate.

    A tool's first timing is a warm-up, and is in the median only if it is the only one.
    """
    medians = {
        name: statistics.median(timing.seconds for timing in timings[1:] or timings)
        for name, timings in timings_by_tool.items()
    }
    MEDIAN_SECONDS[title] = medians
    reference_median = next(iter(medians.values()))
    for name, median in medians.items():
        peak_mb = max(timing.peak_mb for timing in timings_by_tool[name])
        print(f"| {title} | {name} | {median * 1000:.1f} | {median / reference_median:.1f}x | {peak_mb:.0f} |", flush=True)


def compare_commands(
    title: str,
    commands: dict[str, Command],
    working_directory: Path,
    *,
    before_each: Callable[[Path], None] | None = None,
    stdin: Path | None = None,
) -> None:
    """Time `commands` in a warm-up round and up to ROUND_COUNT more, and print the rows."""
    timings_by_tool: dict[str, list[Timing]] = {name: [] for name in commands}
    reference_timings = next(iter(timings_by_tool.values()))
    is_cold = before_each is remove_state
    for round_index in range(1 + ROUND_COUNT):
        for name, command in commands.items():
            timings = timings_by_tool[name]
            if timings and timings[-1].seconds > SLOW_THRESHOLD_SECONDS:
                needs_one_run = is_cold and timings[-1].seconds > SINGLE_RUN_RATIO * reference_timings[-1].seconds
                if round_index > SLOW_ROUND_COUNT or needs_one_run:
                    continue
            if before_each:
                before_each(working_directory)
            timings.append(time_command(command, working_directory, stdin))
    print_rows(title, timings_by_tool)

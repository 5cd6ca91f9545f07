"""Time `mutate` on one change to a small `src/`-layout project that is installed editable.

usage: mutation.py CRAPGATE CRAPKIT [ROUNDS]
"""
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus import run_command
from timing import SLOW_ROUND_COUNT, Timing, Tools, print_rows, time_command

SDIST = "itsdangerous==2.2.0"
TEST_DEPENDENCIES = ["pytest==9.2.0", "freezegun==1.5.5"]
# Both tools generate the same mutants of these files. In timed.py, crapkit also mutates type arguments.
CHANGED_PATHS = ["src/itsdangerous/signer.py", "src/itsdangerous/url_safe.py"]
# crapkit's copies have no virtual environment, and would import the original without PYTHONPATH.
CONFIG = """[crapkit]
mutation_command = "PYTHONPATH=src {python} -m pytest -q"

[[scope]]
name = "src"
paths = ["src"]
languages = ["python"]
coverage_optional = true
"""


def create_repository(temporary_directory: Path) -> Path:
    """Return a repository in which two modules are new and staged."""
    run_command(sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary", "itsdangerous", SDIST, cwd=temporary_directory)
    shutil.unpack_archive(next(temporary_directory.glob("*.tar.gz")), temporary_directory / "out")
    repo = next((temporary_directory / "out").iterdir())
    run_command(sys.executable, "-m", "venv", ".venv", cwd=repo)
    python = str(repo / ".venv/bin/python")
    run_command(python, "-m", "pip", "install", "-q", "-e", ".", *TEST_DEPENDENCIES, cwd=repo)
    (repo / "crapkit.toml").write_text(CONFIG.replace("{python}", python))
    (repo / ".gitignore").write_text(".venv/\n.crapkit/\n__pycache__/\n")
    run_command("git", "init", "-q", "-b", "main", cwd=repo)
    run_command("git", "add", "--", ".", *(f":!{path}" for path in CHANGED_PATHS), cwd=repo)
    run_command("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com",
        "-c", "commit.gpgsign=false", "commit", "-qm", "base", cwd=repo)
    run_command("git", "add", *CHANGED_PATHS, cwd=repo)
    return repo


def run_mutation(tool: str, repo: Path) -> tuple[int, list[tuple[int, str]]]:
    """Return the number of mutants, and the line and operator of each survivor."""
    result = json.loads(subprocess.run([tool, "mutate", "--json"], cwd=repo, check=True, capture_output=True).stdout)
    return result["mutants"], sorted((survivor["line"], survivor["op"]) for survivor in result["survivors"])


def compare_mutation(tools: Tools, round_count: int = SLOW_ROUND_COUNT) -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        repo = create_repository(Path(temporary_directory))
        results = {name: run_mutation(tool, repo) for name, tool in tools.items()}
        if results["crapgate"] != results["crapkit"]:
            sys.exit(f"the tools' mutant counts or survivors differ, so their times are not comparable: {results}")
        # `print_rows` discards each first timing as a warm-up. The runs above were the warm-up.
        cold_timings = {name: [Timing(0, 0)] for name in tools}
        for _ in range(round_count):
            for name, tool in tools.items():
                run_command(tool, "mutate", "--drop-pool", cwd=repo)
                shutil.rmtree(repo / f".{name}", ignore_errors=True)
                cold_timings[name].append(time_command([tool, "mutate"], repo))
        print_rows(f"`mutate`, cold, {results['crapgate'][0]} mutants", cold_timings)
        unchanged_timings = [time_command([tools["crapgate"], "mutate"], repo) for _ in range(1 + round_count)]
        print_rows("`mutate`, unchanged", {"crapgate": unchanged_timings})
        run_command(tools["crapgate"], "mutate", "--drop-pool", cwd=repo)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    compare_mutation({"crapgate": sys.argv[1], "crapkit": sys.argv[2]}, *map(int, sys.argv[3:]))

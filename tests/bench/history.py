"""Time `worklist` on a long git history, with a cold and a warm history cache."""
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from timing import Tools, compare_commands, restore_state, save_state

CONFIG = """[crapkit]
churn_window_months = 600

[[scope]]
name = "src"
paths = ["src"]
languages = ["python"]
coverage_optional = true
"""


def compare_churn(tools: Tools, clone: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary_directory, tempfile.TemporaryDirectory() as backup_directory:
        repo = Path(temporary_directory)
        subprocess.run(["git", "clone", "-q", str(clone), "."], cwd=repo, check=True)
        (repo / "crapkit.toml").write_text(CONFIG)
        for tool in tools.values():
            subprocess.run([tool, "coverage"], cwd=repo, check=True, capture_output=True)
        save_state(tools, repo, Path(backup_directory))
        clear_history_cache = partial(restore_state, tools, Path(backup_directory))
        commit_count = int(subprocess.check_output(["git", "rev-list", "--count", "HEAD"], cwd=repo))
        commands = {name: [tool, "worklist", "--json"] for name, tool in tools.items()}
        compare_commands(f"`worklist`, cold on {commit_count:,} commits", commands, repo, before_each=clear_history_cache)
        compare_commands(f"`worklist`, warm on {commit_count:,} commits", commands, repo)

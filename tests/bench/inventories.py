"""Time `inventory` against each language's peers: cold, after one edit, and on ten files."""
import itertools
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from timing import Command, compare_commands, init_repository, remove_state

PEERS_BY_LANGUAGE = {
    "python": ["complexipy"],
    "typescript": ["fallow", "bca"],
    "javascript": ["fallow", "bca"],
    "rust": ["bca", "cargo-crap"],
    "go": ["bca"],
    "java": ["bca"],
    "cpp": ["bca"],
}
SMALL_PROJECT_FILE_COUNT = 10


def list_sources_by_size(repo: Path) -> list[Path]:
    files = (file for file in (repo / "src").rglob("*") if file.is_file())
    return sorted(files, key=lambda file: (file.stat().st_size, file))


def compare_inventories(crapgate: str, peers: dict[str, Command], corpus: Path) -> None:
    language = corpus.name
    commands = {"crapgate": [crapgate, "inventory"]} | {name: peers[name] for name in [*PEERS_BY_LANGUAGE[language], "crapkit"]}
    compare_commands(f"Cold `inventory`, {language}", commands, corpus, before_each=remove_state)
    with tempfile.TemporaryDirectory() as temporary_directory:
        repo = Path(temporary_directory)
        subprocess.run(["git", "clone", "-q", "--no-local", str(corpus), "."], cwd=repo, check=True)
        # The tools reread a file whose modification time is not older than its cache entry.
        time.sleep(3)
        files = list_sources_by_size(repo)
        edit_numbers = itertools.count()
        comment_prefix = "#" if language == "python" else "//"

        def edit_median_file(_: Path) -> None:
            with files[len(files) // 2].open("a") as source:
                source.write(f"\n{comment_prefix} Edit {next(edit_numbers)}.\n")

        compare_commands(f"Warm `inventory` after one edit, {language}", commands, repo, before_each=edit_median_file)
    with tempfile.TemporaryDirectory() as temporary_directory:
        repo = Path(temporary_directory)
        files = list_sources_by_size(corpus)
        (repo / "src").mkdir()
        for index, file in enumerate(files[len(files) // 2 :][:SMALL_PROJECT_FILE_COUNT]):
            shutil.copy(file, repo / f"src/file{index}{file.suffix}")
        init_repository(repo, language)
        compare_commands(f"Cold `inventory` of ten files, {language}", commands, repo, before_each=remove_state)

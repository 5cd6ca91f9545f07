"""Time crapgate and similar tools (its peers): medians of interleaved whole-process runs.

usage: bench.py CRAPGATE DIR [PART]...

A part is a language, or daily, review, agents, gates, history, mutation, artifacts, scale, plugins or reports.
DIR caches the corpora and the peers between runs. Needs pip, npm, cargo and apt-get.
`history` needs HISTORY set to a clone of a Python project with its sources under src/.
"""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import adopted
import artifacts
import history
import inventories
import mutation
import scale
from targets import print_targets
from timing import Command, compare_commands, remove_state

PYPI_PEERS = ["crapkit==0.8.1", "lizard==1.24.0", "complexipy==9.0.0", "big-code-analysis-cli==2.4.0"]
NPM_PEER = "fallow@3.3.0"
CARGO_PEER = "cargo-crap@0.9.0"
SUFFIXES = {"python": "py", "go": "go"}


def install_peers(directory: Path) -> dict[str, Command]:
    if not (directory / "node_modules").exists():
        subprocess.run([sys.executable, "-m", "venv", directory], check=True)
        subprocess.run([str(directory / "bin/pip"), "install", "-q", *PYPI_PEERS], check=True)
        subprocess.run(["npm", "install", "--silent", "--prefix", str(directory), NPM_PEER], check=True)
    if not (directory / "bin/cargo-crap").exists():
        subprocess.run(["cargo", "install", "-q", "--locked", "--root", str(directory), CARGO_PEER], check=True)
    # Run fallow's native binary, since its launcher would add Node's startup time.
    fallow = min((directory / "node_modules/@fallow-cli").glob("*/fallow"))
    return {
        "crapkit": [str(directory / "bin/crapkit"), "inventory"],
        "complexipy": [str(directory / "bin/complexipy"), "src", "--quiet"],
        "fallow": [str(fallow), "health", "--complexity"],
        "bca": [str(directory / "bin/bca"), "check", "--threshold", "cyclomatic=6"],
        "cargo-crap": [str(directory / "bin/cargo-crap"), "crap", "--path", "src", "--summary"],
    }


def compare_plugins(crapgate: str, corpus_directory: Path) -> None:
    """Time a built-in analyzer against the same component pinned as a third-party plugin."""
    components = Path(crapgate).parent.parent / "guests/wasm32-wasip2/guest"
    for language in ["python", "go"]:
        with tempfile.TemporaryDirectory() as temporary_directory:
            clones = {name: Path(temporary_directory, name) for name in ["built-in", "pinned"]}
            for clone in clones.values():
                subprocess.run(["git", "clone", "-q", str(corpus_directory / language), str(clone)], check=True)
            shutil.copy(components / f"crapgate_analyzer_{language}.wasm", clones["pinned"] / "analyzer.wasm")
            pin_command = [crapgate, "plugin", "add", "analyzer.wasm", "--replaces", language]
            subprocess.run(pin_command, cwd=clones["pinned"], check=True, capture_output=True)
            commands = {name: [crapgate, "inventory", "--repo", name] for name in clones}
            compare_commands(f"Cold `inventory` by plugin, {language}", commands, Path(temporary_directory), before_each=remove_state)
            for clone in clones.values():
                (clone / "src" / f"added.{SUFFIXES[language]}").write_text("\n")
                subprocess.run(["git", "add", "src"], cwd=clone, check=True)
            commands = {name: [crapgate, "hook-precommit", "--repo", name] for name in clones}
            compare_commands(f"Start-up, {language}", commands, Path(temporary_directory))


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    crapgate = sys.argv[1]
    directory = Path(sys.argv[2]).resolve()
    selected_parts = sys.argv[3:]
    subprocess.run([sys.executable, Path(__file__).with_name("corpus.py"), directory / "corpus"], check=True)
    peers = install_peers(directory / "peers")

    def is_selected(part: str) -> bool:
        return not selected_parts or part in selected_parts

    print("\n| Work | Tool | ms | Against crapgate | Peak MB |\n|---|---|---|---|---|")
    compare_commands("`--version`", {"crapgate": [crapgate, "--version"]}, directory)
    for language in inventories.PEERS_BY_LANGUAGE:
        if is_selected(language):
            inventories.compare_inventories(crapgate, peers, directory / "corpus" / language)
    tools = {"crapgate": crapgate, "crapkit": peers["crapkit"][0]}
    if parts := [part for part in adopted.PARTS if is_selected(part)]:
        adopted.compare_parts(tools, directory / "corpus/python", parts)
    if "HISTORY" in os.environ and is_selected("history"):
        history.compare_churn(tools, Path(os.environ["HISTORY"]).resolve())
    if is_selected("mutation"):
        mutation.compare_mutation(tools)
    if is_selected("artifacts"):
        artifacts.compare_artifact_reuse(tools)
    if is_selected("scale"):
        scale.compare_cores(tools, directory / "corpus/python")
        scale.compare_sizes(tools, directory / "corpus/python")
    if is_selected("plugins"):
        compare_plugins(crapgate, directory / "corpus")
    if is_selected("reports"):
        subprocess.run([sys.executable, Path(__file__).with_name("reports.py"), crapgate, directory], check=True)
    print_targets()


if __name__ == "__main__":
    main()

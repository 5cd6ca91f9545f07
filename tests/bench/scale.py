"""Time crapgate against itself: on ten times a corpus, on one core, and on identical functions."""
import os
import shutil
import tempfile
from pathlib import Path

from timing import Tools, compare_commands, init_repository, remove_state

COPY_COUNT = 10
IDENTICAL_FUNCTION_COUNT = 10_000
FUNCTIONS_PER_FILE = 100
FUNCTION_TEMPLATE = "def clone(rows):\n" + "".join(f"    rows = [row.part{index}() for row in rows if row]\n" for index in range(12))


def replicate_corpus(corpus: Path, repo: Path) -> None:
    for copy_index in range(COPY_COUNT):
        shutil.copytree(corpus / "src", repo / f"src/copy{copy_index}")
        for file in (repo / f"src/copy{copy_index}").rglob("*.py"):
            # Each file has unique content, so that a content-addressed cache cannot deduplicate them.
            with file.open("a") as source:
                source.write(f"\n# Copy {copy_index}.\n")
    init_repository(repo, "python")


def compare_sizes(tools: Tools, corpus: Path) -> None:
    crapgate = tools["crapgate"]
    with tempfile.TemporaryDirectory() as temporary_directory:
        repos = {"one": corpus, "ten times": Path(temporary_directory, "large"), "identical": Path(temporary_directory, "identical")}
        replicate_corpus(corpus, repos["ten times"])
        (repos["identical"] / "src").mkdir(parents=True)
        for index in range(IDENTICAL_FUNCTION_COUNT // FUNCTIONS_PER_FILE):
            functions = (FUNCTION_TEMPLATE.replace("clone", f"clone{index}_{function_index}") for function_index in range(FUNCTIONS_PER_FILE))
            (repos["identical"] / f"src/file{index}.py").write_text("\n\n".join(functions))
        init_repository(repos["identical"], "python")

        def remove_all_state(_: Path) -> None:
            for repo in repos.values():
                remove_state(repo)

        for command, names in {"inventory": ["one", "ten times"], "duplication": list(repos)}.items():
            commands = {name: [crapgate, command, "--repo", str(repos[name])] for name in names}
            compare_commands(f"Cold `{command}`, by size", commands, corpus, before_each=remove_all_state)


def compare_cores(tools: Tools, corpus: Path) -> None:
    first_cpu, second_cpu = sorted(os.sched_getaffinity(0))[:2]
    cpu_lists = {"two cores": f"{first_cpu},{second_cpu}", "one core": f"{first_cpu}"}
    commands = {name: ["taskset", "-c", cpu_list, tools["crapgate"], "inventory"] for name, cpu_list in cpu_lists.items()}
    compare_commands("Cold `inventory`, by cores", commands, corpus, before_each=remove_state)

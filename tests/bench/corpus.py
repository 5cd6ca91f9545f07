"""Build benchmark corpora of real code: one git repository per language.

usage: corpus.py DIR [MANIFEST]

Each manifest row names a language, a registry, a pinned package and the directories to copy.
DIR/<language>/ gets the sources under src/, a crapkit.toml and one commit, so crapkit and
crapgate read the same files. Needs pip, npm, cargo and apt-get. Corpora are never committed.
"""
import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import init_repository

SUFFIXES = {
    "python": [".py"], "typescript": [".ts"], "javascript": [".js"], "go": [".go"],
    "java": [".java"], "rust": [".rs"], "cpp": [".c", ".cc", ".cpp", ".h", ".hpp"],
}
SKIPPED_DIRECTORIES = {"test", "tests", "__tests__", "testdata", "vendor", "node_modules"}
MAX_FILE_BYTES = 1_000_000


def run_command(*command: str, cwd: Path) -> None:
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def download_package(registry: str, package: str, download_directory: Path) -> Path:
    """Download and unpack `package` in `download_directory`, and return the directory that contains its files."""
    output_directory = download_directory / "out"
    if registry == "pypi":
        run_command(sys.executable, "-m", "pip", "download", "-q", "--no-deps", package, cwd=download_directory)
        shutil.unpack_archive(next(download_directory.glob("*.whl")), output_directory, "zip")
        return output_directory
    if registry == "npm":
        run_command("npm", "pack", "--silent", package, cwd=download_directory)
        shutil.unpack_archive(next(download_directory.glob("*.tgz")), output_directory, "gztar")
        return output_directory / "package"
    if registry == "crate":
        name, version = package.split("@")
        run_command("cargo", "init", "-q", "--lib", "--vcs", "none", "--name", "corpus", cwd=download_directory)
        run_command("cargo", "add", "-q", "--no-default-features", f"{name}@={version}", cwd=download_directory)
        run_command("cargo", "vendor", "-q", "out", cwd=download_directory)
        return output_directory / name
    run_command("apt-get", "download", "-qq", package, cwd=download_directory)
    run_command("dpkg-deb", "-x", str(next(download_directory.glob("*.deb"))), "out", cwd=download_directory)
    archives = [path for path in output_directory.rglob("src.zip") if not path.is_symlink()]
    if archives:
        shutil.unpack_archive(archives[0], download_directory / "zip", "zip")
        return download_directory / "zip"
    return output_directory


def is_corpus_source(path: Path, relative_path: Path, language: str) -> bool:
    return (
        path.suffix in SUFFIXES[language] and path.is_file()
        and path.stat().st_size <= MAX_FILE_BYTES
        and not path.name.endswith(("_test.go", "_test.cc", ".d.ts", ".test.ts"))
        and not any(part in SKIPPED_DIRECTORIES or part[0] in "._" for part in relative_path.parts[:-1])
    )


def add_package(row: dict[str, str], repo: Path) -> None:
    with tempfile.TemporaryDirectory() as download_directory:
        root = download_package(row["registry"], row["package"], Path(download_directory))
        for directory in row["folders"].split():
            for path in (root / directory).rglob("*"):
                relative_path = path.relative_to(root / directory)
                if is_corpus_source(path, relative_path, row["language"]):
                    target = repo / "src" / row["name"] / Path(directory).name / relative_path
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, target)


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    manifest = Path(sys.argv[2]) if len(sys.argv) == 3 else Path(__file__).with_name("corpus.tsv")
    rows = list(csv.DictReader(manifest.read_text().splitlines(), delimiter="\t"))
    for language in dict.fromkeys(row["language"] for row in rows):
        repo = Path(sys.argv[1]).resolve() / language
        if not (repo / ".git").exists():
            for row in rows:
                if row["language"] == language:
                    add_package(row, repo)
            init_repository(repo, language)
        sizes = [path.stat().st_size for path in (repo / "src").rglob("*") if path.is_file()]
        print(f"{language}: {len(sizes)} files, {sum(sizes) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()

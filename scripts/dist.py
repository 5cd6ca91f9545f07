"""Build a package for the host target into dist/, with its checksum. Runs without make, for Windows.

Usage: dist.py archive | dist.py wheel MATURIN
"""

from __future__ import annotations

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import notices
from notices import ROOT

DIST_DIRECTORY = ROOT / "dist"
# pyproject.toml also refers to this directory.
NOTICES_DIRECTORY = DIST_DIRECTORY / "notices"
COPIED_FILES = (
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "README.md",
    "CHANGELOG.md",
    "schemas/config.schema.json",
    "schemas/output.schema.json",
)
COMPLETION_FILES = {
    "bash": "crapgate.bash",
    "zsh": "_crapgate",
    "fish": "crapgate.fish",
    "powershell": "crapgate.ps1",
}
IS_WINDOWS = sys.platform == "win32"


def build_binary() -> Path:
    """Return the path that Cargo reports: its settings can move the binary and leave a stale one."""
    command = (
        "cargo",
        "build",
        "--release",
        "--locked",
        "--message-format=json-render-diagnostics",
    )
    messages = map(json.loads, notices.capture_stdout(*command).splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def write_archive_contents(directory: Path, binary: Path) -> None:
    shutil.copytree(NOTICES_DIRECTORY, directory / "notices")
    shutil.copy(binary, directory)
    files = {path: (ROOT / path).read_bytes() for path in COPIED_FILES}
    files["man/crapgate.1"] = subprocess.check_output([binary, "man"])
    for shell, name in COMPLETION_FILES.items():
        files[f"completions/{name}"] = subprocess.check_output([binary, "completions", shell])
    for path, content in files.items():
        (directory / path).parent.mkdir(exist_ok=True)
        (directory / path).write_bytes(content)


def build_archive(output_directory: Path, target: str) -> Path:
    binary = build_binary()
    version = notices.capture_stdout(str(binary), "--version").split()[1]
    name = f"crapgate-{version}-{target}"
    write_archive_contents(output_directory / name, binary)
    archive_format = "zip" if IS_WINDOWS else "gztar"
    archive_path = shutil.make_archive(
        str(output_directory / name),
        archive_format,
        root_dir=output_directory,
        base_dir=name,
        owner="root",
        group="root",
    )
    return Path(archive_path)


def build_wheel(output_directory: Path, maturin: str) -> Path:
    """maturin tags the wheel with the oldest glibc that has every symbol that the binary uses."""
    command = [maturin, "build", "--release", "--locked", "--out", str(output_directory)]
    subprocess.check_call(command, cwd=ROOT)
    return next(output_directory.glob("*.whl"))


def build_package(maturin: str | None) -> Path:
    """Build a wheel with the executable `maturin`, or an archive if it is None."""
    target = notices.get_host_target()
    notices.write_notices(NOTICES_DIRECTORY, target)
    with tempfile.TemporaryDirectory() as temporary_directory:
        if maturin:
            temporary_path = build_wheel(Path(temporary_directory), maturin)
        else:
            temporary_path = build_archive(Path(temporary_directory), target)
        path = Path(shutil.copy(temporary_path, DIST_DIRECTORY))
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    Path(f"{path}.sha256").write_bytes(f"{digest}  {path.name}\n".encode())
    return path


def main(arguments: list[str]) -> Path:
    match arguments:
        case ["archive"]:
            return build_package(None)
        case ["wheel", maturin]:
            return build_package(maturin)
    sys.exit(__doc__)


if __name__ == "__main__":
    try:
        print(main(sys.argv[1:]))
    except notices.EXPECTED_ERRORS as error:
        sys.exit(str(error))

"""Write the licence notices of every component in the binary, from each component's own files.

Usage: notices.py OUTPUT_DIRECTORY [TARGET]
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from operator import itemgetter
from pathlib import Path
from typing import Any

Package = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
GUEST_TARGET = "wasm32-wasip2"
GUEST_PACKAGES = ("crapgate-analyzer-*", "crapgate-lane-*")

# MPL-2.0 applies only to the files under it, and requires the notice to say where their source is.
ALLOWED_LICENCES = {
    "0BSD", "Apache-2.0", "Apache-2.0 WITH LLVM-exception", "BSD-2-Clause", "BSD-3-Clause",
    "BSL-1.0", "CC0-1.0", "ISC", "MIT", "MIT-0", "MPL-2.0", "Unicode-3.0", "Unicode-DFS-2016",
    "Unlicense", "Zlib",
}  # fmt: skip

# Each of these crates gets the standard text of the licence that its manifest declares, with its
# authors as the copyright holders. Any other crate without a licence file is an error.
CRATES_WITHOUT_LICENCE_FILE = (
    "cranelift-*", "pulley-*", "wasmtime-*", "mimalloc", "objc2*", "oxc_*", "ra-ap-*", "ra_ap_*",
    "tree-sitter-kotlin-ng", "tree-sitter-lua", "tree-sitter-ruby", "tree-sitter-zig",
)  # fmt: skip

LICENCE_FILE_PATTERN = re.compile(
    r"(licen[cs]e|unlicense|copying|copyright|notice)(?!.*\.(rs|py|c|h)$)", re.IGNORECASE
)
UNLINKED_DIRECTORIES = {"node_modules", "tests", "benches", "examples"}
SEPARATOR = "=" * 78

PREFACE = """\
crapgate holds the software below. Each entry gives a component's name, version,
licence and source, and then the notices that came with it. The crates are used
unmodified, and Cargo's public registry has their source under the same name and
version. rust-library.html has the notices of Rust's standard library.
"""


class NoticeError(Exception):
    """A licence problem that must be resolved before the binary is distributed."""


# These are printed without a traceback.
EXPECTED_ERRORS = (NoticeError, OSError, subprocess.CalledProcessError)


def capture_stdout(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8").strip()


def get_host_target() -> str:
    return capture_stdout("rustc", "--print", "host-tuple")


def list_linked_packages(target: str, root_packages: Iterable[str]) -> list[Package]:
    """Return the third-party crates that `root_packages` link for `target`.

    `cargo metadata` has the licence fields, but only `cargo tree` omits disabled optional crates.
    """
    flags = ("--locked", "--edges=normal,no-proc-macro", "--prefix=none", f"--target={target}")
    tree = capture_stdout("cargo", "tree", *flags, *(f"--package={name}" for name in root_packages))
    linked_versions = {tuple(line.split()[:2]) for line in tree.splitlines()}
    command = ("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target)
    metadata = json.loads(capture_stdout(*command))
    return [
        package
        for package in metadata["packages"]
        if package["id"] not in metadata["workspace_members"]
        and (package["name"], f"v{package['version']}") in linked_versions
    ]


def list_distributed_packages(target: str) -> list[Package]:
    """Return the crates of the host and of the built-in plugins, sorted and without duplicates."""
    host_packages = list_linked_packages(target, ["crapgate"])
    guest_packages = list_linked_packages(GUEST_TARGET, GUEST_PACKAGES)
    packages_by_id = {package["id"]: package for package in host_packages + guest_packages}
    return sorted(packages_by_id.values(), key=itemgetter("name", "version"))


def select_licences(expression: str) -> list[str]:
    """Return allowed licences that together satisfy the SPDX `expression`, or an empty list."""
    parts = re.split(r"\s*(\(|\)|/|\bAND\b|\bOR\b)\s*", expression)
    # The parser pops this list, so the next token is last. "/" is Cargo's deprecated form of OR.
    tokens = ["OR" if part == "/" else part for part in reversed(parts) if part]
    licences = parse_disjunction(tokens)
    return [] if tokens else licences


def parse_disjunction(tokens: list[str]) -> list[str]:
    """Select MIT if it is an alternative, and otherwise the first allowed alternative."""
    alternatives = [parse_conjunction(tokens)]
    while consume_token(tokens, "OR"):
        alternatives.append(parse_conjunction(tokens))
    return ["MIT"] if ["MIT"] in alternatives else next(filter(None, alternatives), [])


def parse_conjunction(tokens: list[str]) -> list[str]:
    operands = [parse_operand(tokens)]
    while consume_token(tokens, "AND"):
        operands.append(parse_operand(tokens))
    return [licence for operand in operands for licence in operand] if all(operands) else []


def parse_operand(tokens: list[str]) -> list[str]:
    if consume_token(tokens, "("):
        licences = parse_disjunction(tokens)
        return licences if consume_token(tokens, ")") else []
    name = tokens.pop() if tokens else ""
    return [name] if name in ALLOWED_LICENCES else []


def consume_token(tokens: list[str], expected: str) -> bool:
    if not tokens or tokens[-1] != expected:
        return False
    tokens.pop()
    return True


def read_notice(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip("\n")


def read_bundled_notices(crate_directory: Path) -> Iterator[str]:
    """Search recursively: vendored code, such as a C allocator, has its licence in a subdirectory."""
    for path in sorted(crate_directory.rglob("*"), key=Path.as_posix):
        parts = path.relative_to(crate_directory).parts
        is_notice = LICENCE_FILE_PATTERN.match(parts[0]) or LICENCE_FILE_PATTERN.match(path.name)
        if is_notice and path.is_file() and UNLINKED_DIRECTORIES.isdisjoint(parts):
            yield read_notice(path)


def render_standard_notices(
    package: Package, licences: list[str], template_directory: Path
) -> Iterator[str]:
    holders = ", ".join(package["authors"]) or f"the authors of {package['name']}"
    for licence in licences:
        for name in licence.split(" WITH "):
            template = read_notice(template_directory / f"{name}.txt")
            yield template.replace("<year> <copyright holders>", holders)


def collect_package_notices(package: Package, template_directory: Path) -> str:
    name = package["name"]
    expression = package["license"] or ""
    licences = select_licences(expression)
    if not licences:
        raise NoticeError(
            f"{name} declares license = {expression!r}, which is not an allowed licence; "
            "see ALLOWED_LICENCES in scripts/notices.py"
        )
    notices = list(filter(None, read_bundled_notices(Path(package["manifest_path"]).parent)))
    if not notices and any(fnmatchcase(name, pattern) for pattern in CRATES_WITHOUT_LICENCE_FILE):
        notices = list(render_standard_notices(package, licences, template_directory))
    if not notices:
        raise NoticeError(
            f"{name} has no licence file; see CRATES_WITHOUT_LICENCE_FILE in scripts/notices.py"
        )
    return "\n\n".join(notices)


def format_heading(package: Package) -> str:
    repository = package["repository"] or ""
    return f"{package['name']} {package['version']}: {package['license']}  {repository}".rstrip()


def group_by_notice(packages: Iterable[Package], template_directory: Path) -> dict[str, list[str]]:
    """Map each distinct notice text to the headings of the packages that have it."""
    headings_by_notice: dict[str, list[str]] = {}
    errors = []
    for package in packages:
        try:
            notice = collect_package_notices(package, template_directory)
        except (NoticeError, OSError) as error:
            errors.append(str(error))
        else:
            headings_by_notice.setdefault(notice, []).append(format_heading(package))
    if errors:
        raise NoticeError("\n".join(errors))
    return headings_by_notice


def read_wasi_libc_notice() -> str:
    """Rust's WASI target links wasi-libc into every plugin, but does not include its notice."""
    path = Path(os.environ.get("WASI_LIBC_NOTICE", "/usr/share/doc/wasi-libc/copyright"))
    if not path.is_file():
        raise NoticeError(f"{path} is missing; set WASI_LIBC_NOTICE to wasi-libc's licence file")
    return read_notice(path)


def write_notices(output_directory: Path, target: str) -> None:
    rust_docs = Path(capture_stdout("rustc", "--print", "sysroot")) / "share" / "doc" / "rust"
    headings_by_notice = group_by_notice(list_distributed_packages(target), rust_docs / "licenses")
    wasi_libc_heading = "wasi-libc  https://github.com/WebAssembly/wasi-libc"
    headings_by_notice[read_wasi_libc_notice()] = [wasi_libc_heading]
    sections = [
        "\n".join([SEPARATOR, *headings, SEPARATOR, "", notice, ""])
        for notice, headings in headings_by_notice.items()
    ]
    output_directory.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(rust_docs / "COPYRIGHT-library.html", output_directory / "rust-library.html")
    (output_directory / "third-party.txt").write_bytes("\n".join([PREFACE, *sections]).encode())


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    try:
        write_notices(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) == 3 else get_host_target())
    except EXPECTED_ERRORS as error:
        sys.exit(str(error))

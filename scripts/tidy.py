"""Runs clang-tidy over all C++ and CUDA code, for scripts/lint.

Usage: tidy.py CLANG_TIDY BUILD_DIR [REGEX]

Parsing headers is most of the cost, so the build's units are read a target at a time, and all exercises as one. Names
may clash between folders, so only what is found in a unit by itself counts.
"""

import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KIT_INCLUDE = re.compile(r'^#include (?:<.*>|"(?:stages|common)/.*")', re.MULTILINE)
NEARBY_INCLUDE = re.compile(r'^#include "(?!stages/|common/)(.*)"', re.MULTILINE)
REUSED_HEADERS = re.compile(r"apod_(glue|numeric|test)_headers\.dir/cmake_pch")
HEADER_SETS = {"glue": "glue", "numeric": "numeric", "test": "tests"}


def cuda_flags(nvcc: Path) -> list[str]:
    """Clang reads kernels too when it compiles for the host alone."""
    toolkit = nvcc.resolve().parent.parent
    return [
        *("-x", "cuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={toolkit}", "-Wno-unknown-cuda-version"),
        *("-std=c++20", "-isystem", str(toolkit / "include/cccl")),
        *("-include", str(ROOT / "scripts/cmake/precompiled/for_clang.cuh")),
    ]


def paths_and_macros(command: list[str]) -> list[str]:
    kept = [word.replace("-isystem=", "-isystem") for word in command if word.startswith(("-I", "-D", "-isystem="))]
    return kept + [f"-isystem{path}" for flag, path in zip(command, command[1:], strict=False) if flag == "-isystem"]


def write_lump(files: list[Path], lump: Path) -> Path:
    """Each file gets a namespace, since they all define the same few names, inside that of any header beside it."""
    headers = sorted({line for file in files for line in KIT_INCLUDE.findall(file.read_text())})
    families: dict[str, str] = defaultdict(str)
    for i, file in enumerate(files):
        shared = "".join(f'#include "{file.parent / name}"\n' for name in NEARBY_INCLUDE.findall(file.read_text()))
        families[shared] += f'namespace exercise_{i} {{\n#include "{file}"\n}}\n'
    parts = [f"namespace family_{i} {{\n{shared}{own}}}" for i, (shared, own) in enumerate(families.items())]
    on_host = ["int min(int, int);", "int max(int, int);"]  # nvcc gives these to host code too, and Clang does not
    lump.write_text("\n".join(headers + on_host + parts) + "\n")
    return lump


@functools.cache
def precompile(clang_tidy: str, build: Path, name: str, system_paths: tuple[str, ...]) -> Path:
    """Parses one of the build's sets of slow headers, using the compiler that came with clang-tidy."""
    clang = Path(shutil.which(clang_tidy) or clang_tidy).resolve().with_name("clang")
    source, parsed = ROOT / f"scripts/cmake/precompiled/{name}.hpp", build / f"tidy_{name}.pch"
    flags = ["-std=c++20", "-x", "c++-header", "-fpch-instantiate-templates", *system_paths]
    subprocess.run([clang, *flags, source, "-o", parsed], check=True)
    return parsed


def list_units(clang_tidy: str, build: Path) -> list[list[str]]:
    """The arguments for each run of clang-tidy, the file first."""
    units: list[list[str]] = []
    cuda: list[str] = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command = shlex.split(entry["command"])
        if "_headers.dir" in entry["command"].split(" -o ")[-1] or entry["file"].endswith("/nothing.cpp"):
            continue
        if "/conformance/" in entry["file"]:  # these copy other people's habits, bad ones included
            continue
        paths = paths_and_macros(command)
        if entry["file"].endswith(".cu"):
            cuda = cuda_flags(Path(next(word for word in command if word.endswith("nvcc"))))
            units.append([entry["file"], "--", *cuda, *paths])
        elif reused := REUSED_HEADERS.search(entry["command"]):
            eigen = tuple(path for path in paths if "eigen" in path and reused[1] == "numeric")
            parsed = precompile(clang_tidy, build, HEADER_SETS[reused[1]], eigen)
            units.append([entry["file"], "--", "-std=c++20", "-include-pch", str(parsed), *paths])
        else:
            units.append([entry["file"], "--", "-std=c++20", *paths])

    includes = [f"-I{ROOT}", f"-I{build}/share/apod/include"]
    exercises = sorted(file for kind in ("starter", "solution") for file in ROOT.glob(f"stages/*/**/{kind}/*.c*"))
    on_host = [file for file in exercises if file.suffix == ".cpp"]
    units.append([str(write_lump(on_host, build / "exercises.cpp")), "--", "-std=c++20", *includes])
    if cuda:
        kernels = [file for file in exercises if file.suffix == ".cu"]
        units.append([str(write_lump(kernels, build / "exercises.cu")), "--", *cuda, *includes])
    return units


def batch_of(unit: list[str]) -> tuple[str, ...]:
    """The same for units that may be read together. Judges and kernels use the same few names in every folder."""
    file = Path(unit[0])
    if file.suffix == ".cu" or file.parent.parent.name != "units" or file.parent.name.startswith("apod_stage_"):
        return (unit[0],)
    if file.parent.name.endswith("_tests"):
        return ("tests", *file.name.split(".")[: 1 if file.name.startswith("common.") else 2])
    return (file.parent.name,)


def joined(units: list[list[str]], lump: Path) -> list[str]:
    """The arguments that read them all as one file."""
    lump.write_text("".join(f'#include "{unit[0]}"\n' for unit in units))
    more = {word: None for unit in units for word in paths_and_macros(unit) if word not in units[0]}
    return [str(lump), *units[0][1:], *more]


def main() -> int:
    program, build = sys.argv[1], Path(sys.argv[2]).resolve()
    os.environ["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=1"  # large pages save clang-tidy a tenth of its time
    wanted = re.compile(sys.argv[3] if len(sys.argv) > 3 else "")

    def tidy(unit: list[str]) -> subprocess.CompletedProcess[str]:
        command = [program, "--quiet", f"--config-file={ROOT}/.clang-tidy", *unit]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def is_clean(name: tuple[str, ...]) -> bool:
        units = batches[name]
        if len(units) > 1:
            together = tidy(joined(units, build / f"tidy_{'_'.join(name)}.cpp"))
            if together.returncode == 0:
                return True
            print(f"reading {' '.join(name)} apart, after: {together.stdout.partition(chr(10))[0]}", flush=True)
        failed = [run for run in map(tidy, units) if run.returncode != 0]
        print(*(run.stdout + run.stderr for run in failed), sep="", end="", flush=True)
        return not failed

    batches: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for unit in list_units(program, build):
        if wanted.search(unit[0]):
            batches[batch_of(unit)].append(unit)
    largest_first = sorted(batches, key=lambda name: -len(batches[name]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(is_clean, largest_first))) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Builds the tuned kernels into a plain shared library. It uses no Torch header, so it suits any Torch release."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

KIT = Path(__file__).resolve().parents[3]
TUNED = KIT / "stages/library/dgcnn/tuned"


def find_nvcc() -> str:
    """From CUDA_HOME, PATH or the usual place."""
    home = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    found = shutil.which("nvcc", path=os.pathsep.join([f"{home}/bin", os.environ.get("PATH", "")]))
    if not found:
        raise SystemExit("apod-dgcnn needs nvcc, from CUDA 12 or later: put it on PATH, or set CUDA_HOME")
    return found


def architectures() -> list[str]:
    """Those in CUDAARCHS, such as "80;90"; or else the cards present; or else 75, whose PTX runs on all later ones."""
    if chosen := os.environ.get("CUDAARCHS"):
        return chosen.split(";")
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
        cards = subprocess.run(query, capture_output=True, text=True, check=False)
        if cards.returncode == 0 and cards.stdout.strip():
            return sorted(set(cards.stdout.replace(".", "").split()))
    return ["75"]


class BuildKernels(build_ext):
    """Compiles with nvcc, a file on each core."""

    def build_extension(self, ext: Extension) -> None:
        """Leaves the library where the package's one extension module would lie."""
        if not TUNED.is_dir() or not (KIT / "common").is_dir():
            raise SystemExit("apod-dgcnn builds only inside a whole checkout of the kit, tuned code included")
        work = Path(self.build_temp)
        work.mkdir(parents=True, exist_ok=True)
        nvcc = find_nvcc()
        cards = [f"-gencode=arch=compute_{n},code=[sm_{n},compute_{n}]" for n in architectures()]
        flags = ["-O3", "-std=c++20", "-Xcompiler=-fPIC,-fvisibility=hidden"]
        flags += [f"-I{folder}" for folder in (KIT, KIT / "common/contract")]

        def compile_file(source: Path) -> str:
            output = str(work / f"{source.parent.name}.{source.name}.o")
            code = ["-gencode=arch=compute_90a,code=sm_90a"] if source.parent.name == "hopper" else cards
            subprocess.run([nvcc, *code, *flags, "-c", str(source), "-o", output], check=True)
            return output

        sources = [*TUNED.rglob("*.cu"), *map(Path, ext.sources)]
        sources += [TUNED / "graph_features.cpp", TUNED / "trunk.cpp"]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_file, sources))
        library = Path(self.get_ext_fullpath(ext.name))
        library.parent.mkdir(parents=True, exist_ok=True)
        link = [nvcc, *cards, "-shared", "-Xlinker=--exclude-libs,ALL"]
        subprocess.run([*link, *objects, "-o", str(library)], check=True)


setup(
    ext_modules=[Extension("apod_dgcnn._kernels", ["kernels.cpp"], py_limited_api=True)],
    cmdclass={"build_ext": BuildKernels},
)

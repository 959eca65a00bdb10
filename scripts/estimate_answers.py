"""The good and bad answers that estimates are held against: the solutions, their other styles, rungs, and edits."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

DISTANCE = "dx * dx + dy * dy + dz * dz"
COLUMN = "column = cell % grids.columns"
ROW = "row = cell / grids.columns % grids.rows"
OWN_CELL = ("smoothed[cell]", "smoothed[(grid * grids.rows + row) * grids.columns + column]")

# An exercise, a name, and a rung that lies beside its solution.
RUNGS = [
    ("02/convolve", "unrolled", "convolve_unrolled"),
    ("02/gemm", "naive", "gemm_naive"),
    ("02/gemm", "registers", "gemm_registers"),
    ("03/centroids_block", "divergent", "centroids_tree_divergent"),
    ("03/centroids_block", "conflicting", "centroids_tree_conflicting"),
    ("03/centroids_balanced", "thread", "centroids_thread"),
    ("03/centroids_warp", "thread", "centroids_thread"),
    ("03/histogram", "global", "histogram_global"),
    ("07/stream", "serial", "stream_serial"),
]

# An exercise, a name, and pairs of what to replace in its solution and with what.
EDITS = [
    ("01/nearest", "pow", DISTANCE, "pow(dx, 2) + pow(dy, 2) + pow(dz, 2)"),
    ("01/nearest", "double", DISTANCE, "1.0 * dx * dx + 1.0 * dy * dy + 1.0 * dz * dz"),
    ("01/nearest", "blocks_of_4", "kThreads = 256", "kThreads = 4"),
    ("01/nearest", "blocks_of_1024", "kThreads = 256", "kThreads = 1024"),
    ("01/nearest", "rolled", "  for (int target", "#pragma unroll 1\n  for (int target"),
    ("01/transform", "blocks_of_8", "kThreads = 256", "kThreads = 8"),
    ("01/transform", "double", "float result[3]", "double result[3]"),
    ("01/moments", "blocks_of_32", "kThreads = 256", "kThreads = 32"),
    ("01/convolve", "blocks_of_16", "kThreads = 256", "kThreads = 16"),
    ("01/convolve", "double", "float sum = 0", "double sum = 0"),
    (
        "01/convolve",
        "down_columns",
        *(COLUMN, "column = cell / grids.rows % grids.columns"),
        *(ROW, "row = cell % grids.rows"),
        *OWN_CELL,
    ),
    ("02/nearest", "pow", DISTANCE, "pow(dx, 2) + pow(dy, 2) + pow(dz, 2)"),
    ("03/centroids_block", "blocks_of_64", "kThreads = 256", "kThreads = 64"),
    ("04/kd_tree", "unsorted", "const int q = order[turn]", "const int q = turn"),
    ("05/embed", "one_warp", "kWarps = 4", "kWarps = 1"),
    ("06/contract_atomic", "blocks_of_16", "kThreads = 256", "kThreads = 16"),
    ("07/point_to_plane", "one_pair", "kPairsPerThread = 16", "kPairsPerThread = 1"),
    ("07/point_to_plane", "many_pairs", "kPairsPerThread = 16", "kPairsPerThread = 512"),
    ("01/transform", "blocks_of_1", "kThreads = 256", "kThreads = 1"),
    (
        "01/transform",
        "strided",
        *(
            "const int i = blockIdx.x * blockDim.x + threadIdx.x;",
            "const int i = threadIdx.x * gridDim.x + blockIdx.x;",
        ),
    ),
    ("01/transform", "local_arrays", "  for (int row", "#pragma unroll 1\n  for (int row"),
    ("01/nearest", "blocks_of_1", "kThreads = 256", "kThreads = 1"),
    ("01/nearest", "powf", DISTANCE, "powf(dx, 2) + powf(dy, 2) + powf(dz, 2)"),
    (
        "01/nearest",
        "root",
        *(DISTANCE, f"sqrt(static_cast<double>({DISTANCE}))"),
        *("= least;", "= least * least;"),
    ),
    (
        "01/nearest",
        "in_global",
        *("float least = INFINITY;", "float& least = distance2[query] = INFINITY;"),
        *("int closest = 0;", "int& closest = index[query] = 0;"),
    ),
    (
        "01/nearest",
        "own_order",
        "for (int target = 0; target < targets.count; ++target) {",
        "for (int turn = 0; turn < targets.count; ++turn) {\nconst int target = (turn + query * 33) % targets.count;",
    ),
    ("01/convolve", "blocks_of_1", "kThreads = 256", "kThreads = 1"),
    (
        "01/convolve",
        "across_grids",
        *(COLUMN, "column = cell / grids.count % grids.columns"),
        *(ROW, "row = cell / grids.count / grids.columns"),
        *("grid = cell / grids.columns / grids.rows", "grid = cell % grids.count"),
        *OWN_CELL,
    ),
    (
        "01/convolve",
        "in_global",
        *("float sum = 0;", "smoothed[cell] = 0;"),
        *("sum +=", "smoothed[cell] +="),
        *("  smoothed[cell] = sum;", ""),
    ),
    ("01/convolve", "wide_indices", "const int cell = ", "const size_t cell = "),
    ("02/nearest", "blocks_of_32", "kTile = 256", "kTile = 32"),
    ("02/nearest", "rolled", "#pragma unroll 16", "#pragma unroll 1"),
    (
        "02/nearest",
        "conflicts",
        "tile[i]",
        "tile[(i + 8 * threadIdx.x) % filled]",
        "+ i;",
        "+ (i + 8 * threadIdx.x) % filled;",
    ),
    (
        "02/convolve",
        "conflicts",
        "kTileColumns + kMostHalo]",
        "64]",
        "x = threadIdx.x",
        "x = threadIdx.x % 4 * 8 + threadIdx.y * 2 + threadIdx.x / 4 % 2",
        "y = threadIdx.y",
        "y = threadIdx.x / 8",
    ),
    ("02/convolve", "local_sums", "      for (int k", "#pragma unroll 1\n      for (int k"),
    ("02/gemm", "down_columns", "x = threadIdx.x", "x = threadIdx.y", "int y = threadIdx.y", "int y = threadIdx.x"),
    ("02/gemm", "tiles_of_4", "kTile = 16", "kTile = 4"),
    (
        "03/centroids_warp",
        "in_stretches",
        "for (int i = begin + lane; i < end; i += kWarpSize) {",
        "const int each = (end - begin) / kWarpSize + 1;\n"
        "for (int i = begin + lane * each; i < min(end, begin + (lane + 1) * each); ++i) {",
    ),
    ("03/histogram", "few_blocks", "kPointsPerBlock = 8192", "kPointsPerBlock = 262144"),
    ("03/histogram", "floats", "__shared__ int own", "__shared__ float own", "[v], own[v]", "[v], int(own[v])"),
    (
        "03/compact",
        "allocating",
        *("= context.scratch<int>(blocks);", "= nullptr;\ncudaMalloc(&block_starts, sizeof(int) * points.count + 4);"),
        *("kept, kept_count);\n}", "kept, kept_count);\ncudaFree(block_starts);\n}"),
    ),
    (
        "04/knn",
        "local_heap",
        *("heap{heaps + threadIdx.x};", "heap{own};"),
        *("extern __shared__ Neighbour heaps[];", "Neighbour own[512];"),
        *("place * blockDim.x", "place"),
        *("threads * heap_bytes, context", "0, context"),
    ),
    (
        "05/edge_conv",
        "across_points",
        "row = i / layer.outputs",
        "row = i % (features.clouds * features.points)",
        "output = i % layer.outputs",
        "output = i / (features.clouds * features.points)",
        "cloud >= features.clouds",
        "output >= layer.outputs",
        "convolved[i]",
        "convolved[row * layer.outputs + output]",
    ),
    ("06/contract_gather", "pow", "x[listing.first] *", "pow(x[listing.first], 1.0 + 1e-12 * lane) *"),
    ("07/point_to_plane", "local_matrix", "#pragma unroll", "#pragma unroll 1"),
]


def write_answers(apod: str, workspace: Path) -> None:
    """Makes a workspace in which they lie side by side."""
    workspace.mkdir(parents=True)
    (workspace / "course.yaml").write_text("edition: 2\n")
    subprocess.run([apod, "init", workspace, "--course", workspace / "course.yaml"], check=True, capture_output=True)
    for stage in ROOT.glob("stages/0[1-7]_*"):
        place = workspace / stage.name
        styles = stage / "solution/styles"
        for header in styles.glob("*.cuh"):  # wherever a style, a rung or another stage looks for it
            for folder in (place, place / "styles", workspace / styles.relative_to(ROOT)):
                folder.mkdir(parents=True, exist_ok=True)
                shutil.copy(header, folder)
        for header in stage.glob("solution/*.cuh"):
            shutil.copy(header, place)
        for starter in stage.glob("starter/*.cu"):
            shutil.copy(stage / "solution" / starter.name, place)
            for style in styles.glob(f"{starter.stem}_*.cu"):
                shutil.copy(style, place / style.name.replace(f"{starter.stem}_", f"{starter.stem}."))
    for exercise, name, rung in RUNGS:
        place = file_of(workspace, exercise, name)
        shutil.copy(ROOT / "stages" / place.parent.name / f"solution/{rung}.cu", place)
    for exercise, name, *edits in EDITS:
        plain = file_of(workspace, exercise, "")
        text = plain.read_text()
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            if old not in text:
                raise SystemExit(f"the solution of {exercise} no longer holds '{old}'")
            text = text.replace(old, new)
        file_of(workspace, exercise, name).write_text(text)


def file_of(workspace: Path, exercise: str, version: str) -> Path:
    stage, name = exercise.split("/")
    (place,) = workspace.glob(f"{stage}_*")
    return place / (f"{name}.{version}.cu" if version else f"{name}.cu")

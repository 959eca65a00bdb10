#!/usr/bin/env python3
"""Times cuBLAS, through PyTorch, on the product of `embed` alone: 32,768 x 512 by 512 x 1,024, in half precision."""

import torch
from gpu_timing import output_file, torch_timer

ROWS, CHANNELS, OUTPUTS = 32 * 1024, 512, 1024


def main() -> None:
    """Reads the command line."""
    out = output_file(__doc__)
    timer = torch_timer()
    torch.manual_seed(1)
    features = torch.randn(ROWS, CHANNELS, device="cuda", dtype=torch.half)
    weights = torch.randn(OUTPUTS, CHANNELS, device="cuda", dtype=torch.half)
    product = torch.empty(ROWS, OUTPUTS, device="cuda", dtype=torch.half)

    def multiply() -> None:
        torch.matmul(features, weights.T, out=product)

    directly = timer.median(multiply)
    recording = torch.cuda.CUDAGraph()  # its replay spares cuBLAS most of PyTorch's time on the host
    with torch.cuda.graph(recording):
        multiply()
    product.zero_()
    milliseconds = min(directly, timer.median(recording.replay))
    expected = features[::1001].double() @ weights.T.double()
    if not (product[::1001] - expected).norm() <= 0.01 * expected.norm():
        raise SystemExit("cuBLAS's product is wrong")
    timer.write(out, {"embed/cublas/b32_c512": milliseconds})


if __name__ == "__main__":
    main()

#pragma once

#include <apod/entry.hpp>
#include <apod/polar.hpp>
#include <cstddef>

APOD_CALL {
  // Only the emulator's free memory is exact: a card may be shared.
  const auto free_bytes = [] {
    std::size_t bytes = 0;
#ifdef APOD_EMULATOR
    std::size_t total = 0;
    cudaMemGetInfo(&bytes, &total);
#endif
    return bytes;
  };
  const std::size_t before = free_bytes();
  const cudaError_t status = ::polar(
      arguments.array<float>("ranges"), arguments.count("ranges"), arguments.number("first_angle"),
      arguments.number("step"), arguments.array<float>("x"), arguments.array<float>("y"), arguments.integer("threads"));
  if (status != cudaSuccess) cudaGetLastError();  // it has been handed to the caller
  *arguments.array<int>("status") = status;
  *arguments.array<int>("leaks") = free_bytes() < before;
}

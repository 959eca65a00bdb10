/// @file
/// Marks a function that the CPU code and the kernels share, so that both compute the same thing.
#pragma once

/// APOD_DEVICE is for a template that calls its parameters' functions, which only one of the two may have.
#ifdef __CUDACC__
#define APOD_HOST_DEVICE __host__ __device__
#define APOD_DEVICE __device__
#else
#define APOD_HOST_DEVICE
#define APOD_DEVICE
#endif

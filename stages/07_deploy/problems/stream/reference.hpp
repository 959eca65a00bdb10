/// @file
/// The CPU reference of `stream` is that of `convolve`.
#pragma once

#include "stages/library/filters/convolve.hpp"

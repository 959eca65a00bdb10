#pragma once

#include <apod/entry.hpp>
#include <apod/gemm.hpp>

APOD_CALL {
  const int inner = arguments.integer("inner");
  ::gemm({arguments.array<float>("features.values"), arguments.integer("rows"), inner},
         {arguments.array<float>("weights.values"), inner, arguments.integer("columns")},
         arguments.array<float>("product"), context);
}

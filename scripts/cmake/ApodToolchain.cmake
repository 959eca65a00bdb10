# Chooses the compilers and the cards to build for. Sets APOD_HAVE_CUDA, and the macros APOD_FEATURES.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD OFF)  # apod_units() does that, by folders

include(ApodCudaChoices)
set(APOD_HAVE_CUDA OFF)
set(APOD_WHY_NO_CUDA "")  # for `apod doctor`, where there is a toolkit that cannot be used
if(APOD_WITH_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
endif()
if(APOD_WITH_CUDA AND CMAKE_CUDA_COMPILER)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE nvcc_banner)
  if(NOT (nvcc_banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12))
    set(APOD_WHY_NO_CUDA "${CMAKE_CUDA_COMPILER} is older than CUDA 12. Install CUDA 12 or 13, set CUDA_HOME to it")
  elseif(NOT APOD_NVCC_HOST_COMPILER)
    apod_choose_host_compiler("${CMAKE_CUDA_COMPILER}" host_compiler complaint)
    set(APOD_NVCC_HOST_COMPILER "${host_compiler}" CACHE INTERNAL "The g++ that nvcc was seen to work with")
    if(NOT host_compiler)
      string(CONCAT APOD_WHY_NO_CUDA "${CMAKE_CUDA_COMPILER} works with no g++ here (${complaint}). Install a g++ that "
                                     "it supports, such as the package g++-12, or a later CUDA")
    endif()
  endif()
  if(APOD_WHY_NO_CUDA)
    message(WARNING "The GPU back end is left out: ${APOD_WHY_NO_CUDA}")
  else()
    set(APOD_HAVE_CUDA ON)
  endif()
endif()

if(APOD_HAVE_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    apod_choose_architectures("${CMAKE_CUDA_COMPILER}" "${PROJECT_SOURCE_DIR}" cards)
    set(CMAKE_CUDA_ARCHITECTURES "${cards}" CACHE STRING "The cards to build for")
  endif()
  set(CMAKE_CUDA_HOST_COMPILER "${APOD_NVCC_HOST_COMPILER}")
  unset(ENV{CUDAHOSTCXX})  # it was among the candidates, and would outrank the choice
  enable_language(CUDA)
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # each program chooses: the runner shares its runtime with the modules
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_EXTENSIONS OFF)
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)  # CMake learnt the flag in 3.25.2, and Debian 12 has 3.25.1
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  endif()
  find_package(CUDAToolkit REQUIRED)
endif()
set(APOD_FEATURES APOD_HAVE_CUDA=$<BOOL:${APOD_HAVE_CUDA}>
                  APOD_HAVE_TUNED=$<AND:$<BOOL:${APOD_HAVE_CUDA}>,$<BOOL:${APOD_WITH_SOLUTIONS}>>)

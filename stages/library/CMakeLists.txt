apod_library(apod_library NUMERIC LINK apod_datasets apod_cloud Eigen3::Eigen)

# `apod_kernels` is the tuned code if there is any, and nothing otherwise. Code that calls it tests APOD_HAVE_TUNED.
add_library(apod_kernels INTERFACE)
target_compile_definitions(apod_kernels INTERFACE ${APOD_FEATURES})
target_link_libraries(apod_kernels INTERFACE apod_library apod_card)
if(APOD_HAVE_CUDA AND APOD_WITH_SOLUTIONS)
  apod_library(apod_tuned NUMERIC SOURCES */tuned/*.cu */tuned/*.cpp LINK apod_cuda apod_library)
  target_compile_options(apod_tuned PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")
  target_link_libraries(apod_kernels INTERFACE apod_tuned apod_card)

  # Only Hopper has these instructions, and only it is sent there, whichever cards the rest is built for.
  apod_library(apod_tuned_hopper OBJECT SOURCES */tuned/hopper/*.cu LINK apod_cuda apod_library)
  set_target_properties(apod_tuned_hopper PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(apod_tuned_hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a)
  target_sources(apod_tuned PRIVATE "$<TARGET_OBJECTS:apod_tuned_hopper>")

  # The same code for the tuned solutions' modules, on the runner's CUDA runtime.
  add_library(apod_tuned_shared SHARED "${PROJECT_BINARY_DIR}/nothing.cpp")
  target_link_libraries(apod_tuned_shared PRIVATE -Wl,--whole-archive "$<TARGET_FILE:apod_tuned>"
                                                  -Wl,--no-whole-archive apod_tuned CUDA::cudart)
  set_target_properties(apod_tuned_shared PROPERTIES OUTPUT_NAME apod_tuned
                                                     LIBRARY_OUTPUT_DIRECTORY "${APOD_LIBEXEC_DIR}/tuned")
endif()

foreach(subject IN ITEMS spatial reductions filters registration matching dgcnn)
  set(patterns ${subject}/tests/*.cpp)
  if(TARGET apod_tuned)
    list(APPEND patterns ${subject}/tests/gpu/*.cpp)
  endif()
  apod_test(${subject}_tests SOURCES ${patterns} LINK apod_judges apod_kernels apod_io DEPENDS apod)
endforeach()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.hpp *.cuh */benchmarks/peers/*.cu)
if(NOT APOD_WITH_SOLUTIONS)
  list(FILTER headers EXCLUDE REGEX "/(tuned|benchmarks)/")
endif()
foreach(header IN LISTS headers)  # for private stages and tuned solutions
  apod_share(stages/library/${header} stages/library/${header})
endforeach()

apod_add_parts()

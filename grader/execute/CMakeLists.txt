apod_add_parts()

# Its folders stay apart: a runner that stands in for CUDA's runtime must not get those that call the real one.
apod_library(apod_execute GLUE ROOM 0 LINK apod_protocol apod_emulator_compiler apod_card apod_command)
target_compile_definitions(apod_execute PRIVATE APOD_VERSION="${PROJECT_VERSION}"
                           APOD_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
                           APOD_CUDA_COMPILER="$<$<BOOL:${APOD_HAVE_CUDA}>:${CMAKE_CUDA_COMPILER}>")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/units/apod_execute/grader.execute.cpp" PROPERTIES
                            COMPILE_DEFINITIONS "APOD_NVCC_HOST_COMPILER=\"${APOD_NVCC_HOST_COMPILER}\"")
file(WRITE "${APOD_SHARE_DIR}/why_no_cuda.txt" "${APOD_WHY_NO_CUDA}")
add_dependencies(apod_execute apod_warden)
apod_share(grader/execute/sandbox/bwrap.apparmor bwrap.apparmor)
apod_share(grader/execute/cards/files cards)

get_property(built_in GLOBAL PROPERTY APOD_BUILT_IN_STAGES)
set(headers "")
foreach(library IN ITEMS Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)
  list(APPEND headers "\"$<JOIN:$<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>,\"$<COMMA>\">\"")
endforeach()
list(JOIN headers "," headers)
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/units/apod_execute/grader.execute.plugins.cpp" PROPERTIES
                            COMPILE_DEFINITIONS "APOD_BUILT_IN_STAGES=\"${built_in}\";APOD_LIBRARY_HEADERS=${headers}")

if(APOD_BUILD_TESTS)
  add_executable(misbehave EXCLUDE_FROM_ALL sandbox/tests/fixture/misbehave.cpp)
  apod_compile_options(misbehave GLUE)
  apod_test(execute_tests LINK apod_execute DEPENDS misbehave)
  target_compile_definitions(execute_tests PRIVATE APOD_WARDEN="$<TARGET_FILE:apod_warden>"
                                                   APOD_MISBEHAVE="$<TARGET_FILE:misbehave>")
endif()

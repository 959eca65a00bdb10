# The few kinds of target that the project has. The build tree is laid out as an installation is.

set(APOD_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(APOD_LIBEXEC_DIR "${PROJECT_BINARY_DIR}/libexec/apod")
set(APOD_SHARE_DIR "${PROJECT_BINARY_DIR}/share/apod")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

include(ApodSources)

# Warnings and optimisation. GLUE marks code whose speed does not matter, which compiles twice as fast at -O0.
function(apod_compile_options target)
  cmake_parse_arguments(arg "GLUE" "" "" ${ARGN})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>"  # g++ 12 warns falsely inside std::string
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1000000>"  # collecting under 1 GB only costs it time
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;$<$<CONFIG:Release>:-O2>>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-Wall>")
  if(arg_GLUE)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O0>")
  endif()
  if(APOD_WERROR)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
                                             "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
  endif()
endfunction()

# apod_configure(TARGET [GLUE] [FOLDER path]): the options, and the headers of the target's own second-level folder.
# The top of the checkout is on no include path, so a target can include only what it links.
function(apod_configure target)
  cmake_parse_arguments(arg "" "FOLDER" "" ${ARGN})
  apod_compile_options(${target} ${arg_UNPARSED_ARGUMENTS})
  if(NOT arg_FOLDER)
    cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE here)
    string(REGEX MATCH "^[^/]+(/[^/]+)?" arg_FOLDER "${here}")
  endif()
  cmake_path(GET arg_FOLDER FILENAME name)
  set(view "${PROJECT_BINARY_DIR}/headers/${name}")
  if(NOT IS_SYMLINK "${view}/${arg_FOLDER}")
    cmake_path(GET arg_FOLDER PARENT_PATH above)
    file(MAKE_DIRECTORY "${view}/${above}")
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${arg_FOLDER}" "${view}/${arg_FOLDER}" SYMBOLIC)
  endif()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${view}>")
endfunction()

# apod_precompile(NAME HEADER [GLUE] LINK target...): slow headers, parsed once for all targets that reuse NAME.
function(apod_precompile name header)
  cmake_parse_arguments(arg "" "" "LINK" ${ARGN})
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/nothing.cpp" CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/nothing.cpp")
  apod_compile_options(${name} ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PUBLIC "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled")
  target_link_libraries(${name} PUBLIC ${arg_LINK})
  target_precompile_headers(${name} PRIVATE "<${header}>")
endfunction()

function(apod_reuse_headers target from)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_precompile_headers(${target} REUSE_FROM ${from})
    get_target_property(libraries ${from} INTERFACE_LINK_LIBRARIES)
    target_link_libraries(${target} PRIVATE ${libraries})
    target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-invalid-pch>"  # then they are parsed anew
                                             "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-fPIC>")
  endif()
endfunction()

apod_precompile(apod_glue_headers glue.hpp GLUE LINK fmt::fmt nlohmann_json::nlohmann_json)
apod_precompile(apod_numeric_headers numeric.hpp LINK fmt::fmt Eigen3::Eigen)

# apod_library(NAME [OBJECT] [GLUE | NUMERIC] [FOLDER path] [ROOM bytes] [SOURCES pattern...] [LINK target...])
# By default it takes the C++ files of this folder and those below. NUMERIC code starts from Eigen, precompiled.
function(apod_library name)
  cmake_parse_arguments(arg "OBJECT;GLUE;NUMERIC" "FOLDER;ROOM" "SOURCES;LINK" ${ARGN})
  if(arg_SOURCES)
    apod_glob(sources ${arg_SOURCES})
  else()
    apod_own_files(sources *.cpp)
    list(FILTER sources EXCLUDE REGEX "(^|/)(tests|benchmarks|tuned|fuzz|stage_template)/")
  endif()
  set(room 76000)
  if(DEFINED arg_ROOM)
    set(room ${arg_ROOM})
  elseif(arg_NUMERIC)  # optimised Eigen takes twice as long a line
    set(room 42000)
  endif()
  apod_units(${name} units ROOM ${room} ${sources})
  if(arg_OBJECT)
    add_library(${name} OBJECT ${units})
  else()
    add_library(${name} STATIC ${units})
  endif()
  if(arg_GLUE)
    apod_configure(${name} GLUE FOLDER "${arg_FOLDER}")
    apod_reuse_headers(${name} apod_glue_headers)
  else()
    apod_configure(${name} FOLDER "${arg_FOLDER}")
  endif()
  if(arg_NUMERIC)
    apod_reuse_headers(${name} apod_numeric_headers)
  endif()
  target_link_libraries(${name} PUBLIC ${arg_LINK})
endfunction()

# apod_test(NAME [SOURCES pattern...] LINK target... [DEPENDS target...]): a GoogleTest program, built by `apod_tests`.
# By default it takes each tests/ folder below this one. A test may include any file. Suites whose name starts with Gpu
# need a card, and skip without one.
function(apod_test name)
  if(NOT APOD_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(arg "" "" "SOURCES;LINK;DEPENDS" ${ARGN})
  if(arg_SOURCES)
    apod_glob(sources ${arg_SOURCES})
  else()
    apod_own_files(sources *.cpp)
    list(FILTER sources INCLUDE REGEX "(^|/)tests/[^/]+$")
  endif()
  if(NOT sources)
    return()
  endif()
  apod_units(${name} units ROOM 64000 ${sources})
  add_executable(${name} EXCLUDE_FROM_ALL ${units})
  apod_compile_options(${name} GLUE)
  apod_reuse_headers(${name} apod_test_headers)
  target_link_libraries(${name} PRIVATE ${arg_LINK} apod_test_support GTest::gmock GTest::gtest_main)
  if(arg_DEPENDS)
    add_dependencies(${name} ${arg_DEPENDS})
  endif()
  add_dependencies(apod_tests ${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX "${name}."
                       PROPERTIES TIMEOUT 900)
endfunction()

if(APOD_BUILD_TESTS)
  include(GoogleTest)
  add_custom_target(apod_tests)
  apod_precompile(apod_test_headers tests.hpp GLUE LINK fmt::fmt nlohmann_json::nlohmann_json GTest::gmock)
endif()

# Makes a header visible to exercises, as share/apod/include/DESTINATION. They see nothing else of the kit.
function(apod_publish_header source destination)
  configure_file("${source}" "${APOD_SHARE_DIR}/include/${destination}" COPYONLY)
endfunction()

# Makes a file or folder of the checkout part of share/apod. Installing copies what the link stands for.
function(apod_share source destination)
  file(REMOVE "${APOD_SHARE_DIR}/${destination}")
  cmake_path(GET destination PARENT_PATH folder)
  file(MAKE_DIRECTORY "${APOD_SHARE_DIR}/${folder}")
  if(EXISTS "${PROJECT_SOURCE_DIR}/${source}")
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${source}" "${APOD_SHARE_DIR}/${destination}" SYMBOLIC)
  endif()
endfunction()

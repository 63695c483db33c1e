cmake_minimum_required(VERSION 3.25)
project(qas VERSION 0.1.0 LANGUAGES C)

option(QAS_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(QAS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(QAS_FUZZ "Build the libFuzzer targets; it needs Clang" OFF)
option(QAS_INSTALL "Give qas install rules" ${PROJECT_IS_TOP_LEVEL})
option(QAS_MPI "Build qas-mpi, if MPI is found" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_TESTING "Build the tests" ON)
endif()
if(CMAKE_CROSSCOMPILING AND NOT PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "qas must run on the machine that builds: install it there, and use find_package(qas)")
endif()
# A project that fetches qas often names no build type, and would otherwise wait on unoptimised fits.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    add_compile_options(-O2)
endif()

include(GNUInstallDirs)
include(cmake/CompilerFlags.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})

file(GLOB core_sources CONFIGURE_DEPENDS compiler/*/*.c)
file(GLOB cli_sources CONFIGURE_DEPENDS compiler/cli/*.c)
list(REMOVE_ITEM core_sources ${cli_sources})

add_library(qas_core STATIC ${core_sources})
set_target_properties(qas_core PROPERTIES OUTPUT_NAME qas POSITION_INDEPENDENT_CODE ON)
target_include_directories(qas_core PUBLIC compiler runtime)
target_include_directories(qas_core SYSTEM PUBLIC ${generated_dir} ${LLVM_INCLUDE_DIRS})
target_compile_definitions(qas_core PUBLIC QAS_VERSION="${PROJECT_VERSION}")
# The system's `ld` knows only its own architecture.
target_compile_definitions(qas_core PRIVATE QAS_CROSS_LINKER="${LLVM_TOOLS_BINARY_DIR}/ld.lld")
target_link_libraries(qas_core PUBLIC
    LLVM PkgConfig::JANSSON PkgConfig::XXHASH PkgConfig::OPENBLAS ${LAPACKE_LIBRARY} ${CSV_LIBRARY}
    PkgConfig::LIBZIP ${UNISTRING_LIBRARY} OpenMP::OpenMP_C m)
qas_embed_library(qas_core ${generated_dir})

bison_target(parser grammar/parser.y ${generated_dir}/parser.c
    DEFINES_FILE ${generated_dir}/parser.h COMPILE_FLAGS -Wall)
flex_target(lexer grammar/lexer.l ${generated_dir}/lexer.c DEFINES_FILE ${generated_dir}/lexer.h)
target_sources(qas_core PRIVATE ${BISON_parser_OUTPUTS} ${FLEX_lexer_OUTPUTS})
# flex's own skeleton trips these.
set_source_files_properties(${generated_dir}/lexer.c PROPERTIES
    COMPILE_OPTIONS "-Wno-sign-compare;-Wno-unused-function;-Wno-unused-parameter;-Wno-missing-prototypes")

list(FILTER cli_sources EXCLUDE REGEX /main.c$)
add_library(qas_commands OBJECT ${cli_sources})
target_link_libraries(qas_commands PUBLIC qas_core)
add_executable(qas compiler/cli/main.c)
target_link_libraries(qas PRIVATE qas_commands)
if(QAS_MPI AND MPI_C_FOUND)
    add_library(qas_job OBJECT compiler/cli/mpi/job.c)
    target_link_libraries(qas_job PUBLIC qas_core MPI::MPI_C)
    add_executable(qas-mpi compiler/cli/mpi/main.c)
    target_link_libraries(qas-mpi PRIVATE qas_commands qas_job)
endif()
add_executable(qas::qas ALIAS qas)
include(cmake/QasAddModel.cmake)
if(QAS_INSTALL)
    include(cmake/Install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

add_executable(bench_steps EXCLUDE_FROM_ALL bench/steps.c)
target_link_libraries(bench_steps PRIVATE qas_core)
if(TARGET qas-mpi)
    add_executable(bench_exchanges EXCLUDE_FROM_ALL bench/exchanges.c)
    target_link_libraries(bench_exchanges PRIVATE qas_job)
endif()
# It measures the peak of x86-64 instructions.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_library(bench_timing MODULE bench/timing.c)
    target_include_directories(bench_timing PRIVATE runtime)
    target_compile_options(bench_timing PRIVATE -ffp-contract=fast)
endif()

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
    include(cmake/CommandTests.cmake)
endif()

find_package(BISON 3.6 REQUIRED)
find_package(FLEX 2.6 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
if(QAS_MPI)
    find_package(MPI 3 COMPONENTS C)
endif()

find_package(LLVM 19.1 CONFIG REQUIRED HINTS /usr/lib/llvm-19)
# Bitcode must come from the same release of LLVM that reads it.
find_program(RUNTIME_CLANG clang-19 HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash>=0.8)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip>=1.7)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_library(LAPACKE_LIBRARY lapacke REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

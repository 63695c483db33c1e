# The extension module of qaslang. pip starts its build here, through pyproject.toml. A build of the tests makes
# it too if Python's headers are there, and leaves a package in its `python` folder that PYTHONPATH can name.
cmake_minimum_required(VERSION 3.25)
if(SKBUILD)
    project(qaslang LANGUAGES C)
    add_subdirectory(.. qas EXCLUDE_FROM_ALL)
    set(need REQUIRED)
endif()
find_package(Python 3.11 ${need} COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
    return()
endif()

Python_add_library(qas_python MODULE native.c)
# With the stable ABI, one wheel serves every later Python.
target_compile_definitions(qas_python PRIVATE Py_LIMITED_API=0x030b0000)
set_target_properties(qas_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY qaslang)
target_link_libraries(qas_python PRIVATE qas_core)
# The compiler's own names must not meet those of other libraries in the process.
target_link_options(qas_python PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
    install(TARGETS qas_python DESTINATION qaslang)
else()
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/qaslang)
    file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} qaslang/*.py)
    foreach(module IN LISTS modules)
        file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
    endforeach()
endif()

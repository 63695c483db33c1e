pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(qas_test_support STATIC ${support_sources})
target_include_directories(qas_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(qas_test_support PUBLIC QAS_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(qas_test_support PUBLIC qas_core PkgConfig::CMOCKA)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c probes/*_test.c scale/*_test.c)
foreach(source IN LISTS unit_tests)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE qas_test_support)
    add_test(NAME ${name} COMMAND ${name})
endforeach()
# Their time goes to LLVM and generated code; see cmake/CommandTests.cmake.
set_tests_properties(extremes_test elementary_test derivative_library_test derivative_rules_test
    derivative_totals_test growth_test karcher_test random_program_test sizes_test PROPERTIES LABELS slow)

add_subdirectory(fuzz)
# Python itself is not built with the sanitizers.
if(NOT QAS_SANITIZE)
    add_subdirectory(../python ${PROJECT_BINARY_DIR}/python)
endif()

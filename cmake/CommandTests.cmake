# The tests that run the `qas` command: shell scripts that find it on the PATH.
set(path_with_qas PATH=path_list_prepend:${PROJECT_BINARY_DIR})

function(qas_add_command_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    # ctest runs tests side by side, so threads that spin while they wait would only slow the others.
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT_MODIFICATION "${path_with_qas};OMP_WAIT_POLICY=set:passive;QAS_KEPT_HEADERS=set:${PROJECT_BINARY_DIR}/headers")
endfunction()

file(GLOB golden_cases CONFIGURE_DEPENDS tests/golden/*/*.qas tests/golden/*/*.calc tests/golden/*/*.sh)
foreach(case IN LISTS golden_cases)
    string(REGEX MATCH "golden/[^/]+/[^/.]+" name ${case})
    qas_add_command_test(${name} ${PROJECT_SOURCE_DIR}/tests/golden/run ${case})
endforeach()
add_custom_target(bless
    COMMAND ${CMAKE_COMMAND} -E env --modify ${path_with_qas}
            ${PROJECT_SOURCE_DIR}/tests/golden/run --bless ${golden_cases}
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/stdlib_reference.py > ${PROJECT_SOURCE_DIR}/docs/stdlib.md
    DEPENDS qas
    COMMENT "Rewriting the expected files in tests/golden, and docs/stdlib.md"
    VERBATIM)

file(GLOB models CONFIGURE_DEPENDS tests/run/*.qas)
foreach(model IN LISTS models)
    cmake_path(GET model STEM name)
    qas_add_command_test(run/${name} ${PROJECT_SOURCE_DIR}/tests/run/run ${model})
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS tests/cli/*.sh)
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    qas_add_command_test(cli/${name} ${script})
endforeach()

file(GLOB lists CONFIGURE_DEPENDS tests/properties/*.txt)
foreach(list IN LISTS lists)
    cmake_path(GET list STEM name)
    qas_add_command_test(properties/${name} ${PROJECT_SOURCE_DIR}/tests/properties/run ${list})
endforeach()

# These spend their time in LLVM, in generated code or in other programs, which the sanitizers do not see into, or in
# readers that scripts/fuzz runs under them. The sanitize preset leaves them out.
get_directory_property(slow_tests TESTS)
string(JOIN "|" slow_commands
    awkward_data bounds circle control_loop convolution docs drawing "example.*" file_forms "function_.*" "graph_.*"
    install interruptions large_tables learners library_forms optional paths processors python "ranks_.*" reference
    seams slopes stored_models targets threads tutorial "two_.*")
list(FILTER slow_tests INCLUDE REGEX "^(run/|properties/|golden/verify/|golden/calc/|cli/(${slow_commands})$)")
list(REMOVE_ITEM slow_tests run/sparse golden/calc/expressions)
set_tests_properties(${slow_tests} PROPERTIES LABELS slow)
set_tests_properties(cli/report cli/ranks_fit cli/ranks_predict PROPERTIES SKIP_RETURN_CODE 77)

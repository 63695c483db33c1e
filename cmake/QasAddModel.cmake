# qas_add_model(TARGET MODEL file.qas DATA file.csv
#               [NAME name] [SHARED] [FIT_OPTIONS option...] [BUILD_OPTIONS option...] [DEPENDS file...])
# qas_add_model(TARGET MODEL file.qfit ...)
#
# Makes TARGET a library that brings its header. docs/embedding.md describes the arguments.
function(qas_add_model target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SHARED" "MODEL;DATA;NAME" "FIT_OPTIONS;BUILD_OPTIONS;DEPENDS")
    set(call "qas_add_model(${target})")
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "${call}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
    elseif(NOT DEFINED arg_MODEL)
        message(FATAL_ERROR "${call}: MODEL is missing")
    elseif(arg_MODEL MATCHES "\\.qfit$" AND (DEFINED arg_DATA OR DEFINED arg_FIT_OPTIONS))
        message(FATAL_ERROR "${call}: ${arg_MODEL} is fitted already, so it takes no DATA or FIT_OPTIONS")
    elseif(NOT arg_MODEL MATCHES "\\.qfit$" AND NOT DEFINED arg_DATA)
        message(FATAL_ERROR "${call}: DATA is missing: the table to fit ${arg_MODEL} to")
    elseif(CMAKE_CROSSCOMPILING AND NOT QAS_TARGET)
        message(FATAL_ERROR "${call}: to cross-compile, set QAS_TARGET to a triple, such as aarch64-linux-gnu")
    endif()

    if(NOT DEFINED arg_NAME)
        string(MAKE_C_IDENTIFIER ${target} arg_NAME)
    endif()
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/qas_models/${target})
    file(MAKE_DIRECTORY ${folder})

    # Fitting is a step of its own, so that other BUILD_OPTIONS do not repeat it.
    cmake_path(ABSOLUTE_PATH arg_MODEL OUTPUT_VARIABLE fitted)
    if(DEFINED arg_DATA)
        cmake_path(ABSOLUTE_PATH arg_DATA)
        set(source ${fitted})
        set(fitted ${folder}/${arg_NAME}.qfit)
        add_custom_command(OUTPUT ${fitted}
            COMMAND qas::qas fit ${source} ${arg_DATA} ${arg_FIT_OPTIONS} -o ${fitted}
            DEPENDS qas::qas ${source} ${arg_DATA} ${arg_DEPENDS}
            COMMENT "Fitting the model ${target}"
            VERBATIM)
    endif()

    set(options --name ${arg_NAME} ${arg_BUILD_OPTIONS})
    if(QAS_TARGET)
        list(APPEND options --target ${QAS_TARGET})
    endif()
    if(arg_SHARED)
        set(library ${folder}/lib${arg_NAME}.so)
        add_library(${target} SHARED IMPORTED GLOBAL)
        set_target_properties(${target} PROPERTIES IMPORTED_SONAME lib${arg_NAME}.so)
    else()
        set(library ${folder}/lib${arg_NAME}.a)
        add_library(${target} STATIC IMPORTED GLOBAL)
        list(APPEND options --static)
    endif()
    add_custom_command(OUTPUT ${library} ${folder}/${arg_NAME}.h
        COMMAND qas::qas build ${fitted} ${options} -o ${folder}
        DEPENDS qas::qas ${fitted}
        COMMENT "Compiling the model ${target}"
        VERBATIM)
    add_custom_target(${target}_build ALL DEPENDS ${library} ${folder}/${arg_NAME}.h)
    add_dependencies(${target} ${target}_build)
    # The header is not a system's, so every generator watches it: the size of the scratch is in it.
    set_target_properties(${target} PROPERTIES
        IMPORTED_LOCATION ${library} INTERFACE_INCLUDE_DIRECTORIES ${folder} IMPORTED_NO_SYSTEM ON QAS_FITTED ${fitted})
endfunction()

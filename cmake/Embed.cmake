# Adds to `target` the table of compiler/support/embedded.h: the standard library's sources, the parts of the
# report's page, and the runtime as bitcode. The assembler reads the files, so an edit rebuilds one small object.
function(qas_embed_library target generated_dir)
    file(GLOB names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} stdlib/*.qas compiler/report/page/*)
    list(TRANSFORM names PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)

    file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.c)
    file(GLOB runtime_headers CONFIGURE_DEPENDS runtime/*.h)
    # One for each `architecture` in compiler/codegen/machine.c. Short enums are what bare-metal GCC expects.
    set(x86_64_options --target=x86_64-linux-gnu -fPIC)
    set(aarch64_options --target=aarch64-linux-gnu -fPIC)
    set(thumb_options --target=thumbv7m-none-eabi -fshort-enums -fomit-frame-pointer)
    foreach(architecture x86_64 aarch64 thumb)
        file(MAKE_DIRECTORY ${generated_dir}/runtime/${architecture})
        foreach(source IN LISTS runtime_sources)
            cmake_path(GET source STEM stem)
            set(name runtime/${architecture}/${stem}.bc)
            add_custom_command(OUTPUT ${generated_dir}/${name}
                COMMAND ${RUNTIME_CLANG} ${${architecture}_options} -std=gnu11 -O2 -ffreestanding -nostdlibinc
                        -fno-math-errno -emit-llvm ${QAS_WARNINGS} -I ${PROJECT_SOURCE_DIR}/runtime
                        -c ${source} -o ${generated_dir}/${name}
                DEPENDS ${source} ${runtime_headers}
                COMMENT "Compiling ${name}"
                VERBATIM)
            list(APPEND names ${name})
            list(APPEND paths ${generated_dir}/${name})
        endforeach()
    endforeach()

    set(contents "")
    set(entries "")
    set(count 0)
    foreach(name path IN ZIP_LISTS names paths)
        string(APPEND contents "EMBED(${count}, \"${path}\");\n")
        string(APPEND entries "    ENTRY(${count}, \"${name}\"),\n")
        math(EXPR count "${count} + 1")
    endforeach()

    set(table ${generated_dir}/embedded_files.c)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded_files.c.in ${table} @ONLY)
    set_source_files_properties(${table} PROPERTIES OBJECT_DEPENDS "${paths}")
    target_sources(${target} PRIVATE ${table})
endfunction()

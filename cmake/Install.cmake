# What `cmake --install` and the Debian package hold.
include(CMakePackageConfigHelpers)

install(TARGETS qas EXPORT qasTargets)
if(TARGET qas-mpi)
    install(TARGETS qas-mpi COMPONENT mpi)
endif()
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs editors examples TYPE DOC USE_SOURCE_PERMISSIONS)

# The build tree is a package too. Either serves a project for any architecture, since it only runs qas.
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/qas)
install(EXPORT qasTargets NAMESPACE qas:: DESTINATION ${package_dir})
export(EXPORT qasTargets NAMESPACE qas:: FILE ${PROJECT_BINARY_DIR}/qasTargets.cmake)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/qasConfigVersion.cmake
    COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
configure_file(cmake/qasConfig.cmake qasConfig.cmake COPYONLY)
configure_file(cmake/QasAddModel.cmake QasAddModel.cmake COPYONLY)
install(FILES cmake/qasConfig.cmake cmake/QasAddModel.cmake ${PROJECT_BINARY_DIR}/qasConfigVersion.cmake
    DESTINATION ${package_dir})

# Installs what a command of qas prints, in each of the folders under the data directory.
function(qas_install_printed name command)
    set(path ${generated_dir}/${name})
    add_custom_command(OUTPUT ${path}
        COMMAND qas ${command} > ${path}.part
        COMMAND ${CMAKE_COMMAND} -E rename ${path}.part ${path}
        DEPENDS qas
        VERBATIM)
    target_sources(qas_manuals PRIVATE ${path})
    foreach(folder IN LISTS ARGN)
        install(FILES ${path} DESTINATION ${folder})
    endforeach()
endfunction()

add_custom_target(qas_manuals ALL)
set(data ${CMAKE_INSTALL_DATADIR})
qas_install_printed(qas.1 manual ${CMAKE_INSTALL_MANDIR}/man1)
qas_install_printed(qas "completion;bash" ${data}/bash-completion/completions)
qas_install_printed(qas.fish "completion;fish" ${data}/fish/vendor_completions.d)
# Debian's zsh looks in the first under /usr/local, and in the second under /usr.
qas_install_printed(_qas "completion;zsh" ${data}/zsh/site-functions ${data}/zsh/vendor-completions)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    # Without qas-mpi, which would make it depend on MPI, and which a cluster builds against its own.
    set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} qas Unspecified /)
    set(CPACK_PACKAGE_CONTACT "The qas project")
    set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "compiler for models between metric spaces")
    set(CPACK_PACKAGE_DESCRIPTION
        "qas fits small models between metric spaces to tables, and compiles each to\na C library and a header.")
    set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION science)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    # The serial OpenBLAS would satisfy the library's own dependency, but is wrong when threads share it.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "binutils, libopenblas0-pthread")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS lld-${LLVM_VERSION_MAJOR})
    include(CPack)
endif()

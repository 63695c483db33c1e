# What `find_package(qas)` reads: the executable as qas::qas, and qas_add_model.
if(CMAKE_VERSION VERSION_LESS 3.20)
    set(qas_FOUND FALSE)
    set(qas_NOT_FOUND_MESSAGE "qas needs CMake 3.20 or later")
    return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/qasTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/QasAddModel.cmake)

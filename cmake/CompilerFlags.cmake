set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Assertions are cheap, and a compiler that stops is better than one that miscompiles.
foreach(configuration RELEASE RELWITHDEBINFO MINSIZEREL)
    string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_${configuration} "${CMAKE_C_FLAGS_${configuration}}")
endforeach()

set(QAS_WARNINGS -Wall -Wextra -Wshadow -Wmissing-prototypes)
if(QAS_WARNINGS_AS_ERRORS)
    list(APPEND QAS_WARNINGS -Werror)
endif()

add_compile_definitions(_GNU_SOURCE)
# Nothing reads errno or the exception flags after arithmetic, and keeping them stops loops vectorising.
# Neither option changes a value.
add_compile_options(${QAS_WARNINGS} -fno-math-errno -fno-trapping-math)
# What x86-64 does by default.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    add_compile_options(-ffp-contract=off -fsigned-char)
endif()

if(QAS_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()

if(QAS_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Settings for every target.
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Assertions guard invariants off the hot paths, so the optimised build keeps them.
string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

add_compile_definitions(_GNU_SOURCE)

# No contraction: the CPU's levels and the GPU must round alike. A plain char has a sign on Arm too.
set(host_options -Wall -Wextra -Wshadow -Wformat=2 -Wno-unused-parameter -Wno-missing-field-initializers
                 -ffp-contract=off -fno-math-errno -fsigned-char)
if(WARPMILL_WERROR)
    list(APPEND host_options -Werror)
endif()
if(WARPMILL_TSAN)
    set(sanitizers -fsanitize=thread)
elseif(WARPMILL_FUZZ)
    set(sanitizers -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
    list(APPEND host_options -Wno-pass-failed) # instrumented loops cannot be vectorised
    if(NOT WARPMILL_FUZZ_COMPARISONS)
        list(APPEND host_options -fno-sanitize-coverage=trace-cmp)
    endif()
elseif(WARPMILL_EMULATE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
endif()
if(sanitizers)
    list(APPEND host_options ${sanitizers} -fno-omit-frame-pointer)
    add_link_options(${sanitizers})
    set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
    set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_options}>")
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wconversion;-Wno-sign-conversion;-Wstrict-prototypes;-Wmissing-prototypes>")

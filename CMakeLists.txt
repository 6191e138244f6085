cmake_minimum_required(VERSION 3.22)
project(warpmill VERSION 0.1.0 LANGUAGES C CXX)

option(WARPMILL_CUDA "Build the CUDA path if nvcc is found" ON)
option(WARPMILL_TESTS "Build the tests" OFF)
option(WARPMILL_EMULATE "Run the kernels in the tests' emulator, under ASan and UBSan (implies WARPMILL_TESTS)" OFF)
option(WARPMILL_WERROR "Treat warnings as errors" OFF)

include(cmake/compilers.cmake)
include(cmake/layers.cmake)
include(cmake/cuda.cmake)
include(cmake/simd.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(compute)
add_subdirectory(api)
add_subdirectory(server)
if(WARPMILL_TESTS OR WARPMILL_EMULATE)
    add_subdirectory(tests)
endif()

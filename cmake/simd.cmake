# The vector levels of the processor that is built for, with each one's options. compute/cpu/level.c tests for the same
# features.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(WARPMILL_SIMD_LEVELS neon)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    set(WARPMILL_SIMD_LEVELS sse2 avx2 avx512)
    set(WARPMILL_avx2_OPTIONS -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
    set(WARPMILL_avx512_OPTIONS ${WARPMILL_avx2_OPTIONS} -mavx512f -mavx512vl -mavx512dq -mavx512bw -mprefer-vector-width=512)
else()
    message(FATAL_ERROR "warpmill builds for x86-64 and aarch64, not for ${CMAKE_SYSTEM_PROCESSOR}")
endif()

# The builds that look for faults outside the solvers need only the level that every processor has.
if(WARPMILL_TSAN OR WARPMILL_FUZZ)
    list(SUBLIST WARPMILL_SIMD_LEVELS 0 1 WARPMILL_SIMD_LEVELS)
    add_compile_definitions(WM_BASE_LEVEL_ONLY)
endif()

# Instrumenting unrolled loops takes minutes, so it is spared where they will not run: the fuzzers solve nothing, and the
# tests' build runs on the processor that builds it.
if(WARPMILL_FUZZ)
    set(WARPMILL_IDLE_LEVELS ${WARPMILL_SIMD_LEVELS})
elseif(WARPMILL_EMULATE AND "avx512" IN_LIST WARPMILL_SIMD_LEVELS)
    include(CheckCSourceRuns)
    check_c_source_runs("int main(void) { return !__builtin_cpu_supports(\"avx512f\"); }" WARPMILL_HOST_HAS_AVX512)
    if(NOT WARPMILL_HOST_HAS_AVX512)
        set(WARPMILL_IDLE_LEVELS avx512)
    endif()
endif()

# Compiles sources once for each vector level, into `target`.
function(warpmill_add_simd_sources target)
    foreach(level ${WARPMILL_SIMD_LEVELS})
        add_library(${target}_${level} OBJECT ${ARGN})
        target_compile_options(${target}_${level} PRIVATE ${WARPMILL_${level}_OPTIONS} -fopenmp-simd -fno-trapping-math)
        if(level IN_LIST WARPMILL_IDLE_LEVELS)
            target_compile_options(${target}_${level} PRIVATE -fno-sanitize=all -O0)
        endif()
        target_include_directories(${target}_${level} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${level}>)
    endforeach()
endfunction()

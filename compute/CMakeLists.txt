pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash>=0.8)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef>=3.5)
pkg_check_modules(sbml REQUIRED IMPORTED_TARGET libsbml>=5.19)

# Files are found by name, so a new problem needs no edit here: *_simd.c is built for each vector level,
# *.cu when there is CUDA, and every other *.c once.
file(GLOB_RECURSE plain CONFIGURE_DEPENDS *.c *.cpp)
file(GLOB_RECURSE simd CONFIGURE_DEPENDS *_simd.c)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.cu)
file(GLOB runtime CONFIGURE_DEPENDS cuda/*.c)
list(REMOVE_ITEM plain ${simd} ${runtime})
list(FILTER runtime EXCLUDE REGEX "/absent\\.c$")

add_library(wm_compute STATIC ${plain})
warpmill_expose_folder(wm_compute)
warpmill_add_simd_sources(wm_compute ${simd})
# Below AVX its vectors would be passed in another way, but every function that takes one is inlined.
set_source_files_properties(grid/network/cycle_simd.c PROPERTIES COMPILE_OPTIONS -Wno-psabi)
target_link_libraries(wm_compute PUBLIC Threads::Threads m PRIVATE PkgConfig::xxhash PkgConfig::sleef PkgConfig::sbml ${CMAKE_DL_LIBS})

if(WARPMILL_KERNELS STREQUAL "none")
    target_sources(wm_compute PRIVATE cuda/absent.c)
    target_compile_definitions(wm_compute PRIVATE WM_WITH_CUDA=0)
    return()
endif()

target_sources(wm_compute PRIVATE ${runtime} ${kernels})
target_compile_definitions(wm_compute PRIVATE WM_WITH_CUDA=1)

# What a kernel that is generated while the server runs may include.
set(headers core/atomic.h core/common.h formula/ops.h formula/random.h grid/border.h grid/engine/cells.h
            grid/engine/direct.cuh grid/engine/wavefront.cuh integrator/frame.h integrator/search.h integrator/lane.h
            integrator/kernel.cuh)
list(TRANSFORM headers PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
warpmill_embed_files(wm_compute wm_kernel_headers ${PROJECT_SOURCE_DIR} ${headers})

if(WARPMILL_KERNELS STREQUAL "emulated")
    set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xc++;-fno-strict-aliasing")
    target_link_libraries(wm_compute PRIVATE wm_emulator)
else()
    # Only for the files that call the runtime, so that the vector code is the same with CUDA and without.
    set(toolkit_headers ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
    list(REMOVE_ITEM toolkit_headers ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
    list(TRANSFORM toolkit_headers PREPEND -isystem)
    set_source_files_properties(${runtime} PROPERTIES COMPILE_OPTIONS "${toolkit_headers}")
endif()

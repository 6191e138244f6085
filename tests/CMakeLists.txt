pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

# What every program that drives a server needs.
set(harness support/runner.c support/sanitizers.c support/server.c)
add_library(wm_harness OBJECT ${harness})
warpmill_expose_folder(wm_harness)
target_link_libraries(wm_harness PUBLIC wm_api Threads::Threads PkgConfig::criterion PkgConfig::curl)
target_compile_definitions(wm_harness PUBLIC WM_EMULATED=$<BOOL:${WARPMILL_EMULATE}>)

# The suites that run against both stores.
set(store_suites support/raw.c server/rows.c server/stored.c server/test_chains.c server/test_checkpoints.c
                 server/test_data.c server/test_growth.c server/test_load.c server/test_routes.c
                 server/test_sharing.c server/test_store.c server/test_tables.c server/test_turns.c)
add_library(wm_store_suites OBJECT ${store_suites})
target_link_libraries(wm_store_suites PUBLIC wm_harness wm_server)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} support/*.c compute/*.c api/*.c server/*.c clients/*.c)
list(REMOVE_ITEM sources ${harness} ${store_suites})
add_executable(warpmill-tests ${sources})
target_link_libraries(warpmill-tests PRIVATE wm_harness wm_store_suites wm_client PkgConfig::sqlite PkgConfig::zlib PkgConfig::png
                      PkgConfig::gnutls PkgConfig::xxhash)
set_source_files_properties(api/test_table_files.c PROPERTIES
                            COMPILE_DEFINITIONS WM_TABLE_FILES="${CMAKE_CURRENT_SOURCE_DIR}/api/tables")
set_source_files_properties(api/test_groups.c PROPERTIES
                            COMPILE_DEFINITIONS WM_NPZ_FILES="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/npz")
set_source_files_properties(api/test_images.c PROPERTIES
                            COMPILE_DEFINITIONS WM_IMAGE_FILES="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/images")
add_dependencies(warpmill-tests warpmilld)
if(CMAKE_CROSSCOMPILING)
    target_sources(warpmill-tests PRIVATE cross/exec_in_qemu.c)
endif()

# Those that need PostgreSQL are a program of their own.
file(GLOB sources CONFIGURE_DEPENDS cluster/*.c)
add_executable(cluster-tests ${sources})
target_link_libraries(cluster-tests PRIVATE wm_harness wm_store_suites PkgConfig::pq)
add_dependencies(cluster-tests warpmilld)

if(WARPMILL_EMULATE)
    add_library(wm_emulator STATIC emulator/card_memory.cpp emulator/device_memory.cpp emulator/fiber.cpp emulator/grid.cpp
                emulator/libraries.cpp emulator/runtime.cpp)
    target_include_directories(wm_emulator PUBLIC emulator/include)
    target_compile_options(wm_emulator PRIVATE -O2 $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-fcf-protection=none>)
    target_link_libraries(wm_emulator PUBLIC Threads::Threads)

    # A generated kernel is a shared library, which finds the emulator in the program that loads it. ASan's dlopen follows
    # only the older kind of search path.
    add_library(nvrtc SHARED emulator/nvrtc.cpp)
    set_target_properties(nvrtc PROPERTIES SOVERSION 13)
    target_compile_definitions(nvrtc PRIVATE WM_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
                               WM_EMULATOR_HEADERS="${CMAKE_CURRENT_SOURCE_DIR}/emulator/include")
    foreach(program warpmilld warpmill-tests)
        set_target_properties(${program} PROPERTIES ENABLE_EXPORTS ON BUILD_RPATH ${CMAKE_CURRENT_BINARY_DIR})
        target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
        add_dependencies(${program} nvrtc)
    endforeach()

    add_executable(emulator-tests emulator/test_emulator.cpp support/runner.c support/sanitizers.c)
    target_link_libraries(emulator-tests PRIVATE wm_emulator PkgConfig::criterion)
    target_sources(warpmilld PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/support/sanitizers.c
                   ${CMAKE_CURRENT_SOURCE_DIR}/support/font_leaks.c)
    target_sources(warpmill PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/support/sanitizers.c)

    target_sources(warpmilld PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/faults/allocations.c)
    target_link_libraries(warpmilld PRIVATE wm_emulator)
    foreach(function malloc calloc realloc posix_memalign cudaMallocAsync)
        target_link_options(warpmilld PRIVATE LINKER:--wrap=${function})
    endforeach()
endif()

# Compiled here too, so that the fuzz targets are linted and cannot go stale; scripts/fuzz links and runs them.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
add_library(wm_fuzz_check OBJECT ${fuzz_sources})
target_link_libraries(wm_fuzz_check PRIVATE wm_api)

# For the checks of a real GPU in tests/card.
add_library(plant_fault MODULE card/plant_fault.c)
target_link_libraries(plant_fault PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_library(one_process MODULE card/one_process.c)
target_link_libraries(one_process PRIVATE PkgConfig::criterion)

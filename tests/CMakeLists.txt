pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)


file(GLOB sources CONFIGURE_DEPENDS support/*.c compute/*.c api/*.c server/*.c clients/*.c)
add_executable(warpmill-tests ${sources})
warpmill_expose_folder(warpmill-tests)
target_link_libraries(warpmill-tests PRIVATE wm_server wm_client PkgConfig::criterion PkgConfig::curl PkgConfig::sqlite PkgConfig::zlib
                      PkgConfig::png PkgConfig::gnutls)
target_compile_definitions(warpmill-tests PRIVATE WM_EMULATED=$<BOOL:${WARPMILL_EMULATE}>)
add_dependencies(warpmill-tests warpmilld)

if(WARPMILL_EMULATE)
    add_library(wm_emulator STATIC emulator/device_memory.cpp emulator/fiber.cpp emulator/grid.cpp emulator/runtime.cpp)
    target_include_directories(wm_emulator PUBLIC emulator/include)
    target_compile_options(wm_emulator PRIVATE -O2 -fcf-protection=none)
    target_link_libraries(wm_emulator PUBLIC Threads::Threads)

    add_executable(emulator-tests emulator/test_emulator.cpp support/runner.c support/sanitizers.c)
    target_link_libraries(emulator-tests PRIVATE wm_emulator PkgConfig::criterion)
    target_sources(warpmilld PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/support/sanitizers.c)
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

file(GLOB suites CONFIGURE_DEPENDS test_*.c)
add_executable(mpi-tests ${suites} arrays.c ranks.c ../server/no_store.c)
target_link_libraries(mpi-tests PRIVATE wm_harness)
target_compile_definitions(mpi-tests PRIVATE WM_MPIEXEC="${MPIEXEC_EXECUTABLE}" WM_MPI_PROGRAM="$<TARGET_FILE:warpmill-mpi>")
add_dependencies(mpi-tests warpmill-mpi warpmilld)

if(WARPMILL_EMULATE)
    target_sources(warpmill-mpi PRIVATE leaks.c ../support/sanitizers.c)

    # As for warpmilld: it finds the stand-in for NVRTC, and a generated kernel finds the emulator in it.
    set_target_properties(warpmill-mpi PROPERTIES ENABLE_EXPORTS ON BUILD_RPATH $<TARGET_FILE_DIR:nvrtc>)
    target_link_options(warpmill-mpi PRIVATE LINKER:--disable-new-dtags)
    add_dependencies(warpmill-mpi nvrtc)
endif()

# The client library, and the command. Neither sees the server's code.
pkg_check_modules(curl REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.68)

file(GLOB sources CONFIGURE_DEPENDS library/*.c)
add_library(wm_client STATIC ${sources})
add_library(libwarpmill SHARED ${sources})
foreach(target wm_client libwarpmill)
    target_include_directories(${target} PUBLIC include)
    target_compile_definitions(${target} PRIVATE WM_VERSION="${PROJECT_VERSION}")
    target_link_libraries(${target} PRIVATE PkgConfig::curl PkgConfig::cjson PkgConfig::gnutls m)
endforeach()
set_target_properties(libwarpmill PROPERTIES OUTPUT_NAME warpmill VERSION 1.0.0 SOVERSION 1 C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                      PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/include/warpmill.h)

# The library is linked in, so that the command can be copied anywhere.
file(GLOB sources CONFIGURE_DEPENDS command/*.c)
add_executable(warpmill ${sources})
target_compile_definitions(warpmill PRIVATE WM_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpmill PRIVATE wm_client PkgConfig::cjson m)

# Compiled here so that it is linted; the tests build it against an installed library.
add_library(wm_example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/hot_plate.c)
target_include_directories(wm_example PRIVATE include)

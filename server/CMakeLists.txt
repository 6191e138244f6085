pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.73)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET GLOBAL libpq>=14)
pkg_check_modules(gnutls REQUIRED IMPORTED_TARGET GLOBAL gnutls)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(wm_server STATIC ${sources})
warpmill_expose_folder(wm_server)
target_link_libraries(wm_server PUBLIC wm_api Threads::Threads
                      PRIVATE PkgConfig::microhttpd PkgConfig::sqlite PkgConfig::pq PkgConfig::xxhash PkgConfig::gnutls)

file(GLOB assets CONFIGURE_DEPENDS web/index.html web/*.css web/*.js web/*.json web/*.svg web/thumbnails/*.webp)
warpmill_embed_files(wm_server wm_assets ${CMAKE_CURRENT_SOURCE_DIR}/web ${assets})
include(web/manual.cmake)

add_executable(warpmilld main.c)
target_compile_definitions(warpmilld PRIVATE WM_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpmilld PRIVATE wm_server)
set_source_files_properties(store/checkpoint_layout.c PROPERTIES COMPILE_DEFINITIONS WM_VERSION="${PROJECT_VERSION}")

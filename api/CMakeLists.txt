pkg_check_modules(cjson REQUIRED IMPORTED_TARGET GLOBAL libcjson)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET GLOBAL zlib)
pkg_check_modules(png REQUIRED IMPORTED_TARGET GLOBAL libpng>=1.6)
pkg_check_modules(tiff REQUIRED IMPORTED_TARGET GLOBAL libtiff-4>=4.2)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET GLOBAL icu-uc)
pkg_check_modules(cairo REQUIRED IMPORTED_TARGET GLOBAL cairo)
pkg_check_modules(pango REQUIRED IMPORTED_TARGET GLOBAL pangocairo>=1.44 fontconfig)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(wm_api STATIC ${sources})
warpmill_expose_folder(wm_api)
target_link_libraries(wm_api PUBLIC wm_compute PkgConfig::cjson PkgConfig::cairo
                      PRIVATE PkgConfig::zlib PkgConfig::png PkgConfig::tiff PkgConfig::icu PkgConfig::pango)

set(openapi ${PROJECT_SOURCE_DIR}/openapi.yaml)
set_source_files_properties(openapi.c PROPERTIES COMPILE_DEFINITIONS WM_OPENAPI_PATH="${openapi}")
warpmill_depend_on_contents(openapi.c ${openapi})

pkg_check_modules(yaml REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
target_link_libraries(wm_api PRIVATE PkgConfig::yaml)

# What `cmake --install` installs, and the Debian package that CPack makes of it.

install(TARGETS warpmilld warpmill libwarpmill)
install(FILES ../README.md ../CHANGELOG.md ../openapi.yaml TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

# These two hold whole paths, and the prefix is not known until the moment of installing.
install(CODE "
    cmake_path(APPEND CMAKE_INSTALL_PREFIX ${CMAKE_INSTALL_BINDIR} warpmilld OUTPUT_VARIABLE program)
    set(version ${PROJECT_VERSION})
    set(includedir ${CMAKE_INSTALL_INCLUDEDIR})
    set(libdir ${CMAKE_INSTALL_LIBDIR})
    foreach(name warpmill.service warpmill.pc)
        configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/\${name}.in\" \"${CMAKE_CURRENT_BINARY_DIR}/\${name}\" @ONLY)
    endforeach()")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpmill.service DESTINATION lib/systemd/system)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpmill.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES default DESTINATION /etc/default RENAME warpmill COMPONENT settings EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};warpmill;ALL;/" "${PROJECT_BINARY_DIR};warpmill;settings;/")
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The warpmill project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "REST service that solves numerical problems on a GPU or the CPU")
set(CPACK_PACKAGE_DESCRIPTION "POST a concentration vector, a grid or a distance matrix, and get the result
or a job to poll. With an NVIDIA driver it uses the GPUs.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "passwd, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-noto-ui-core, fonts-wqy-microhei") # South and East Asian names in pictures
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)

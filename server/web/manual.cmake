# Compiles the manual into the server, which gives it under /manual with the paths that it has in the project, so that
# its links hold. Each Markdown file becomes a page. Any other file is taken only if a page or the gallery names it:
# these files are served without a token, and a user may have left their own data in examples/.
find_program(CMARK_GFM cmark-gfm REQUIRED)
set(site ${CMAKE_CURRENT_BINARY_DIR}/manual)
set(frame ${CMAKE_CURRENT_LIST_DIR}/document.html)

file(READ ${CMAKE_CURRENT_LIST_DIR}/gallery.json gallery)
string(REGEX MATCHALL "examples/[^\"]+" named "${gallery}")

file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
list(APPEND pages README.md CHANGELOG.md)
set(script manual.js)
foreach(page ${pages})
    set(source ${PROJECT_SOURCE_DIR}/${page})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    execute_process(COMMAND ${CMARK_GFM} --extension table ${source} OUTPUT_VARIABLE content COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX REPLACE "href=\"([./]*)openapi\\.yaml\"" "href=\"\\1api.html\"" content "${content}")
    configure_file(${frame} ${site}/${page} @ONLY)

    cmake_path(GET page PARENT_PATH folder)
    string(REGEX MATCHALL "(href|src)=\"[^\"#;]+" links "${content}")
    list(TRANSFORM links REPLACE "^[a-z]+=\"" "")
    foreach(link ${links})
        cmake_path(APPEND folder ${link} OUTPUT_VARIABLE path)
        cmake_path(NORMAL_PATH path)
        if(EXISTS ${PROJECT_SOURCE_DIR}/${path} AND NOT IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${path})
            list(APPEND named ${path})
        endif()
    endforeach()
endforeach()

list(REMOVE_DUPLICATES named)
list(REMOVE_ITEM named ${pages})
foreach(path ${named})
    configure_file(${PROJECT_SOURCE_DIR}/${path} ${site}/${path} COPYONLY)
endforeach()

set(script api_page.js)
set(content "")
configure_file(${frame} ${site}/api.html @ONLY)

set(files ${pages} ${named} api.html)
list(TRANSFORM files PREPEND ${site}/)
warpmill_embed_files(wm_server wm_manual_files ${site} ${files})

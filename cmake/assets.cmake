# For a source that takes files in by the assembler's .incbin, which neither the build nor a compiler cache can see.
# Their digests become part of its command, so it is compiled again exactly when they change.
function(warpmill_depend_on_contents source)
    foreach(path ${ARGN})
        file(MD5 ${path} digest)
        string(APPEND digests ${digest})
    endforeach()
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS WM_INCLUDED_DIGESTS=x${digests})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

# Compiles files into a target, as a table of wm_embedded_file. Each is named by its path from `folder`.
function(warpmill_embed_files target table folder)
    set(text "#include \"compute/core/embedded.h\"\n")
    foreach(path ${ARGN})
        file(RELATIVE_PATH name ${folder} ${path})
        string(MAKE_C_IDENTIFIER wm_asset_${name} symbol)
        string(APPEND text "extern const char ${symbol}[], ${symbol}_end[];\n"
               "__asm__(\".pushsection .rodata\\n${symbol}: .incbin \\\"${path}\\\"\\n"
               "${symbol}_end: .byte 0\\n.popsection\");\n")
        string(APPEND rows "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
    endforeach()
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
    file(CONFIGURE OUTPUT ${source} CONTENT "${text}const wm_embedded_file ${table}[] = {\n${rows}    {0},\n};\n" @ONLY)
    warpmill_depend_on_contents(${source} ${ARGN})
    target_sources(${target} PRIVATE ${source})
endfunction()

#include "mpi/text_file.h"

#include "api/formats/npy.h"
#include "mpi/files.h"

#include <stdio.h>

enum { PIECE_BYTES = 1 << 16 };

/* To its end, since it may be a pipe. */
static wm_status read_stream(FILE *file, const char *field, const char *path, wm_buffer *bytes, wm_error *err)
{
    while (!feof(file)) {
        char *room = wm_buffer_reserve(bytes, PIECE_BYTES);
        if (!room)
            return wm_fail_memory(err);
        bytes->size += fread(room, 1, PIECE_BYTES, file);
        if (ferror(file))
            return wm_fail_file(err, field, "read", path);
        if (wm_npy_detect((wm_span){bytes->data, bytes->size}))
            return wm_fail(err, WM_MALFORMED, field, "%s is an NPY file%s", wm_path_tail(path),
                           field ? ", not text" : "; give a JSON request that names it");
        if (bytes->size > WM_LONGEST_TEXT_FILE)
            return wm_fail(err, WM_TOO_LARGE, field, "%s is over 1 GiB%s", wm_path_tail(path),
                           field ? "" : "; put its arrays in NPY files");
    }
    return WM_OK;
}

static wm_status read_file(const char *field, const char *path, wm_span *bytes, wm_arena *arena, wm_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return wm_fail_file(err, field, "read", path);
    wm_buffer buffer = {0};
    const wm_status status = read_stream(file, field, path, &buffer, err);
    fclose(file);
    if (status != WM_OK) {
        wm_buffer_free(&buffer);
        return status;
    }
    bytes->size = buffer.size;
    bytes->data = wm_arena_adopt(arena, &buffer, err);
    return bytes->data ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_text_file_share(wm_ranks *team, const char *field, const char *path, wm_span *bytes, wm_arena *arena,
                             wm_error *err)
{
    if (team->rank == 0)
        WM_TRY(read_file(field, path, bytes, arena, err));
    WM_TRY(wm_ranks_share(team, &bytes->size, sizeof bytes->size, err));
    if (team->rank > 0)
        WM_TRY_ALLOC(arena, bytes->data, bytes->size, err);
    return wm_ranks_share(team, (void *)bytes->data, bytes->size, err);
}

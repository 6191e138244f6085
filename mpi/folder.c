#include "mpi/folder.h"

#include "api/formats/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char RESULT[] = "result.json", RUN[] = "run.json";

typedef struct {
    char text[80];
} file_name;

static file_name array_name(const char *name)
{
    file_name file;
    snprintf(file.text, sizeof file.text, "%s.npy", name);
    return file;
}

typedef wm_status file_task(const wm_folder *folder, const char *name, wm_error *err);

static wm_status for_each_file(const wm_folder *folder, file_task *task, wm_error *err)
{
    for (const wm_field *field = folder->outputs; field->name; field++)
        if (field->kind == WM_ARRAY)
            WM_TRY(task(folder, array_name(field->name).text, err));
    WM_TRY(task(folder, RUN, err));
    return task(folder, RESULT, err);
}

static wm_status make_folders(const char *wanted, wm_error *err)
{
    wm_path path;
    WM_TRY(wm_path_join(&path, wanted, "", err));
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path.text, 0777) != 0 && errno != EEXIST)
            return wm_fail_file(err, NULL, "make the folder", path.text);
        *slash = '/';
    }
    return WM_OK;
}

static bool same_file(const char *a, const char *b)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/* The user did not choose the files' names, and poisson's output `grid` is also its input. */
static wm_status check_replaceable(const wm_folder *folder, const char *name, wm_error *err)
{
    wm_path path;
    struct stat about;
    WM_TRY(wm_path_join(&path, folder->path, name, err));
    if (lstat(path.text, &about) == 0 && S_ISDIR(about.st_mode))
        return wm_fail(err, WM_UNAVAILABLE, NULL, "cannot write %s: it is a folder", wm_path_tail(path.text));
    for (const char *const *input = folder->inputs; *input; input++)
        if (same_file(path.text, *input))
            return wm_fail(err, WM_INVALID_INPUT, "--output", "would replace the input %s; choose another folder",
                           wm_path_tail(*input));
    return WM_OK;
}

static wm_status make_draft(wm_folder *folder, wm_error *err)
{
    wm_path draft;
    WM_TRY(make_folders(folder->path, err));
    WM_TRY(for_each_file(folder, check_replaceable, err));
    WM_TRY(wm_path_join(&draft, folder->path, ".partial-XXXXXX", err));
    if (!mkdtemp(draft.text))
        return wm_fail_file(err, NULL, "write in", folder->path);
    folder->draft = draft;
    return WM_OK;
}

wm_status wm_folder_begin(wm_folder *folder, wm_error *err)
{
    if (folder->team->rank == 0)
        WM_TRY(make_draft(folder, err));
    WM_TRY(wm_ranks_share(folder->team, &folder->draft, sizeof folder->draft, err));
    if (access(folder->draft.text, W_OK) != 0)
        return wm_fail(err, WM_UNAVAILABLE, NULL,
                       "cannot write in rank 0's %s: %m; every rank must see the same folder",
                       wm_path_tail(folder->path));
    return WM_OK;
}

wm_status wm_folder_check(wm_folder *folder, wm_error *err)
{
    WM_TRY(wm_ranks_meet(folder->team, wm_folder_begin(folder, err), err));
    wm_folder_close(folder);
    return WM_OK;
}

/* With `file_bytes` above 0 it makes the file, of that size. Some file systems report a full disk only at the sync. */
static wm_status write_draft(const wm_folder *folder, const char *name, size_t file_bytes, wm_span bytes, size_t offset,
                             wm_error *err)
{
    wm_path path, final;
    WM_TRY(wm_path_join(&path, folder->draft.text, name, err));
    WM_TRY(wm_path_join(&final, folder->path, name, err));
    const int file = open(path.text, O_WRONLY | O_CLOEXEC | (file_bytes > 0 ? O_CREAT | O_EXCL : 0), 0666);
    if (file < 0)
        return wm_fail_file(err, NULL, "write", final.text);
    const bool written = (file_bytes == 0 || ftruncate(file, (off_t)file_bytes) == 0) &&
                         wm_write_at(file, bytes.data, bytes.size, offset) && fsync(file) == 0;
    const wm_status status = written ? WM_OK : wm_fail_file(err, NULL, "write", final.text);
    close(file);
    return status;
}

/* The file has its full size before any other rank opens it, so no two hosts race to extend it. */
wm_status wm_folder_write_array(wm_folder *folder, const char *name, const wm_array *part, size_t first_row,
                                size_t rows, wm_error *err)
{
    const file_name file = array_name(name);
    const wm_array whole = {part->dtype, 2, {rows, part->shape[1]}, NULL};
    const wm_npy_header header = wm_npy_header_of(&whole);
    const size_t row_bytes = part->shape[1] * wm_dtype_size(part->dtype);
    if (folder->team->rank == 0)
        WM_TRY(write_draft(folder, file.text, header.size + rows * row_bytes, (wm_span){header.bytes, header.size}, 0,
                           err));
    WM_TRY(wm_ranks_meet(folder->team, WM_OK, err));
    return write_draft(folder, file.text, 0, (wm_span){part->data, wm_array_bytes(part)},
                       header.size + first_row * row_bytes, err);
}

static wm_status publish(const wm_folder *folder, const char *name, wm_error *err)
{
    wm_path from, to;
    WM_TRY(wm_path_join(&from, folder->draft.text, name, err));
    WM_TRY(wm_path_join(&to, folder->path, name, err));
    return rename(from.text, to.text) == 0 ? WM_OK : wm_fail_file(err, NULL, "write", to.text);
}

/* An earlier run's result.json goes first, so that it is never seen beside this run's arrays. */
wm_status wm_folder_finish(wm_folder *folder, wm_span result, wm_span run, wm_error *err)
{
    WM_TRY(wm_ranks_meet(folder->team, WM_OK, err));
    if (folder->team->rank > 0)
        return WM_OK;
    WM_TRY(write_draft(folder, RUN, run.size, run, 0, err));
    WM_TRY(write_draft(folder, RESULT, result.size, result, 0, err));
    wm_path earlier;
    WM_TRY(wm_path_join(&earlier, folder->path, RESULT, err));
    if (unlink(earlier.text) != 0 && errno != ENOENT)
        return wm_fail_file(err, NULL, "replace", earlier.text);
    return for_each_file(folder, publish, err);
}

static wm_status discard(const wm_folder *folder, const char *name, wm_error *err)
{
    wm_path path;
    WM_TRY(wm_path_join(&path, folder->draft.text, name, err));
    unlink(path.text);
    return WM_OK;
}

void wm_folder_close(wm_folder *folder)
{
    if (*folder->draft.text && folder->team->rank == 0) {
        for_each_file(folder, discard, &(wm_error){0});
        rmdir(folder->draft.text);
    }
    *folder->draft.text = '\0';
}

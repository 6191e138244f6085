#include "mpi/folder.h"

#include "api/formats/npy.h"
#include "api/formats/table_text.h"
#include "compute/core/group.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char RESULT[] = "result.json", RUN[] = "run.json";

static wm_file_name file_name(const char *name, const char *ending)
{
    wm_file_name file;
    snprintf(file.text, sizeof file.text, "%s%s", name, ending);
    return file;
}

const wm_file_name *wm_folder_files(const wm_folder *folder, size_t *count)
{
    *count = folder->names.size / sizeof(wm_file_name);
    return (const wm_file_name *)folder->names.data;
}

typedef wm_status file_task(const wm_folder *folder, const char *name, wm_error *err);

static wm_status for_each_file(const wm_folder *folder, file_task *task, wm_error *err)
{
    size_t count = 0;
    const wm_file_name *files = wm_folder_files(folder, &count);
    for (size_t i = 0; i < count; i++)
        WM_TRY(task(folder, files[i].text, err));
    return WM_OK;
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
            return wm_fail(err, WM_INVALID_INPUT, "--output", "could replace the input %s; choose another folder",
                           wm_path_tail(*input));
    return WM_OK;
}

/* Only the solve names the members of a group, so any file that is named like one counts. */
static bool may_be_output(const wm_field *outputs, const char *name)
{
    const char *ending = strrchr(name, '.');
    if (strcmp(name, RESULT) == 0 || strcmp(name, RUN) == 0)
        return true;
    if (!ending)
        return false;
    wm_file_name stem;
    snprintf(stem.text, sizeof stem.text, "%.*s", (int)(ending - name), name);
    const wm_field *field = wm_fields_find(outputs, stem.text);
    if (strcmp(ending, ".npy") == 0)
        return field ? field->kind == WM_ARRAY : wm_group_of(outputs, stem.text) != NULL;
    return strcmp(ending, ".csv") == 0 && field && field->kind == WM_TABLE;
}

static wm_status check_contents(const wm_folder *folder, wm_error *err)
{
    DIR *listing = opendir(folder->path);
    if (!listing)
        return wm_fail_file(err, NULL, "list", folder->path);
    wm_status status = WM_OK;
    for (const struct dirent *entry = NULL; status == WM_OK && (entry = readdir(listing));)
        if (may_be_output(folder->outputs, entry->d_name))
            status = check_replaceable(folder, entry->d_name, err);
    closedir(listing);
    return status;
}

static wm_status make_draft(wm_folder *folder, wm_error *err)
{
    wm_path draft;
    WM_TRY(make_folders(folder->path, err));
    WM_TRY(check_contents(folder, err));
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

/* Runs of bytes that lie together in memory, and `stride` apart in a file. */
typedef struct {
    const char *data;
    size_t count, size, offset, stride;
} pieces;

/* With `file_bytes` above 0 it makes the file, of that size. Some file systems report a full disk only at the sync. */
static wm_status write_draft(const wm_folder *folder, const char *name, size_t file_bytes, pieces p, wm_error *err)
{
    wm_path path, final;
    WM_TRY(wm_path_join(&path, folder->draft.text, name, err));
    WM_TRY(wm_path_join(&final, folder->path, name, err));
    const int file = open(path.text, O_WRONLY | O_CLOEXEC | (file_bytes > 0 ? O_CREAT | O_EXCL : 0), 0666);
    if (file < 0)
        return wm_fail_file(err, NULL, "write", final.text);
    bool written = file_bytes == 0 || ftruncate(file, (off_t)file_bytes) == 0;
    for (size_t i = 0; written && i < p.count; i++)
        written = wm_write_at(file, p.data + i * p.size, p.size, p.offset + i * p.stride);
    const wm_status status = written && fsync(file) == 0 ? WM_OK : wm_fail_file(err, NULL, "write", final.text);
    close(file);
    return status;
}

static wm_status note_file(wm_folder *folder, wm_file_name file, wm_error *err)
{
    wm_buffer_append(&folder->names, &file, sizeof file);
    return folder->names.failed ? wm_fail_memory(err) : WM_OK;
}

/* For rank 0. The file has `file_bytes`, and begins with `start`. */
static wm_status make_file(wm_folder *folder, wm_file_name file, wm_span start, size_t file_bytes, wm_error *err)
{
    WM_TRY(note_file(folder, file, err));
    return write_draft(folder, file.text, file_bytes, (pieces){start.data, 1, start.size}, err);
}

/* The file has its full size before any other rank opens it, so no two hosts race to extend it. */
wm_status wm_folder_write_array(wm_folder *folder, const char *name, const wm_array *part, size_t first_row,
                                wm_strip_plan grid, wm_error *err)
{
    const wm_file_name file = file_name(name, ".npy");
    const int axis = part->rank - grid.axes;
    wm_array whole = *part;
    whole.shape[axis] = grid.rows;
    const wm_npy_header header = wm_npy_header_of(&whole);
    const size_t frames = axis > 0 ? whole.shape[0] : 1, frame_bytes = wm_array_bytes(&whole) / frames;
    const size_t row_bytes = frame_bytes / grid.rows;
    if (folder->team->rank == 0)
        WM_TRY(make_file(folder, file, (wm_span){header.bytes, header.size}, header.size + frames * frame_bytes, err));
    WM_TRY(wm_ranks_meet(folder->team, WM_OK, err));
    const pieces rows = {part->data, frames, part->shape[axis] * row_bytes, header.size + first_row * row_bytes,
                         frame_bytes};
    return rows.size > 0 ? write_draft(folder, file.text, 0, rows, err) : WM_OK;
}

wm_status wm_folder_link_array(wm_folder *folder, const char *name, const char *earlier, bool *linked, wm_error *err)
{
    const wm_file_name file = file_name(name, ".npy");
    *linked = false;
    if (folder->team->rank == 0 && earlier) {
        wm_path from, to;
        WM_TRY(wm_path_join(&from, folder->draft.text, file_name(earlier, ".npy").text, err));
        WM_TRY(wm_path_join(&to, folder->draft.text, file.text, err));
        *linked = link(from.text, to.text) == 0;
    }
    if (*linked)
        WM_TRY(note_file(folder, file, err));
    return wm_ranks_share(folder->team, linked, sizeof *linked, err);
}

wm_status wm_folder_write_table(wm_folder *folder, const char *name, const wm_table *table, wm_error *err)
{
    if (folder->team->rank > 0)
        return WM_OK;
    wm_buffer csv = {0};
    wm_table_write_csv(&csv, table, (wm_interrupt){0});
    const wm_status status =
        csv.failed ? wm_fail_memory(err)
                   : make_file(folder, file_name(name, ".csv"), (wm_span){csv.data, csv.size}, csv.size, err);
    wm_buffer_free(&csv);
    return status;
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
    WM_TRY(make_file(folder, file_name(RUN, ""), run, run.size, err));
    WM_TRY(make_file(folder, file_name(RESULT, ""), result, result.size, err));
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
    wm_buffer_free(&folder->names);
}

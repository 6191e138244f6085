#include "api/images/tiff_file.h"

#include "compute/core/common.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_DIRECTORIES = 65535,    /* the most that libtiff before 4.5 can count */
    DIRECTORY_BYTES = 256 << 10, /* for what pages share, such as a palette or a colour profile */
    DIRECTORY_WORK = 1000,       /* in the poller's units */
    COPIED_BYTES_FOR_UNIT_OF_WORK = 16,
};

void wm_tiff_allow(wm_tiff_file *file, size_t bytes)
{
    file->allowance = WM_MIN(file->allowance, 2 * file->bytes.size) + bytes;
}

/* libtiff keeps a copy of each tag's data, and thousands of tags may each point at the whole file. Hence the
 * allowance. */
static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t wanted)
{
    wm_tiff_file *file = handle;
    const size_t size = (size_t)wanted;
    if (file->position > file->bytes.size || size > file->bytes.size - file->position)
        file->is_cut_off = true;
    else if (size > file->allowance)
        file->is_over_allowance = true;
    if (file->is_cut_off || file->is_over_allowance ||
        wm_poll(file->reader->poller, size / COPIED_BYTES_FOR_UNIT_OF_WORK))
        return 0;
    memcpy(to, file->bytes.data + file->position, size);
    file->position += size;
    file->allowance -= size;
    return wanted;
}

static tmsize_t write_nothing(thandle_t handle, void *from, tmsize_t size)
{
    return 0;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    wm_tiff_file *file = handle;
    file->position = offset + (whence == SEEK_CUR ? file->position : whence == SEEK_END ? file->bytes.size : 0);
    return file->position;
}

static int close_nothing(thandle_t handle)
{
    return 0;
}

static toff_t size_of(thandle_t handle)
{
    return ((const wm_tiff_file *)handle)->bytes.size;
}

/* The handle is NULL where libtiff does not know which file it is complaining of. */
__attribute__((format(printf, 3, 0))) static void note_error(thandle_t handle, const char *module, const char *format,
                                                             va_list args)
{
    wm_tiff_file *file = handle;
    if (file && !*file->error)
        vsnprintf(file->error, sizeof file->error, format, args);
}

__attribute__((format(printf, 3, 0))) static void note_warning(thandle_t handle, const char *module, const char *format,
                                                               va_list args)
{
    const wm_tiff_file *file = handle;
    if (file && file->warnings_are_errors)
        note_error(handle, module, format, args);
}

/* libtiff's own handlers print. They are the whole process's: only from 4.5 may a file have its own. */
static void replace_handlers(void)
{
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    TIFFSetErrorHandlerExt(note_error);
    TIFFSetWarningHandlerExt(note_warning);
}

wm_status wm_tiff_refuse_cut_off(const wm_tiff_file *file, wm_error *err)
{
    return wm_image_malformed(file->reader, err, "the TIFF file is cut off after %zu bytes, at page %zu",
                              file->bytes.size, file->directory);
}

wm_status wm_tiff_status(const wm_tiff_file *file, bool succeeded, wm_error *err)
{
    WM_TRY(wm_poll_status(file->reader->poller, 0, err));
    if (file->is_cut_off)
        return wm_tiff_refuse_cut_off(file, err);
    if (succeeded && !file->is_over_allowance && !*file->error)
        return WM_OK;
    return wm_image_malformed(file->reader, err, "the TIFF file is damaged at page %zu: %s", file->directory,
                              file->is_over_allowance ? "it points at the same bytes again and again"
                              : *file->error          ? file->error
                                                      : "it cannot be read");
}

/* libtiff complains of odd tags that it then ignores, and many a sound file has one. */
static wm_status directory_status(wm_tiff_file *file, bool succeeded, wm_error *err)
{
    if (succeeded)
        *file->error = '\0';
    wm_poll(file->reader->poller, DIRECTORY_WORK);
    return wm_tiff_status(file, succeeded, err);
}

wm_status wm_tiff_open(wm_tiff_file *file, const wm_image_reader *reader, wm_span bytes, wm_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, replace_handlers);
    *file = (wm_tiff_file){reader, bytes, .directory = 1, .allowance = 2 * bytes.size + DIRECTORY_BYTES};
    /* Read, with no mapping, with strips left as they are, and with their offsets loaded only when needed. */
    file->tiff =
        TIFFClientOpen("TIFF", "rmcD", file, read_bytes, write_nothing, seek, close_nothing, size_of, NULL, NULL);
    return directory_status(file, file->tiff != NULL, err);
}

void wm_tiff_close(wm_tiff_file *file)
{
    if (file->tiff)
        TIFFClose(file->tiff);
    file->tiff = NULL;
}

wm_status wm_tiff_next_directory(wm_tiff_file *file, bool *has_ended, wm_error *err)
{
    *has_ended = TIFFLastDirectory(file->tiff);
    if (*has_ended)
        return WM_OK;
    if (file->directory++ == MOST_DIRECTORIES)
        return wm_fail(err, WM_EXCEEDS_LIMIT, file->reader->field->name, "is a TIFF file of more than %d pages",
                       MOST_DIRECTORIES);
    file->warnings_are_errors = false;
    wm_tiff_allow(file, DIRECTORY_BYTES);
    return directory_status(file, TIFFReadDirectory(file->tiff), err);
}

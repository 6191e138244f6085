#include "api/formats/unicode.h"

#include "compute/core/common.h"
#include "compute/core/words.h"

#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ustring.h>

/* ICU's own detector, ucsdet, goes by the letters of prose, which a table of numbers has too few of: it takes the UTF-8
 * of "concentration (µM)" for Latin-1, and the Windows-1252 of "T (°C)" for UTF-16. The encodings of the manual need no
 * statistics. In UTF-16 every separator and digit has a zero byte, and Windows-1252 is not well-formed UTF-8. */
static const char *encoding_of(wm_span text)
{
    UErrorCode status = U_ZERO_ERROR;
    const int32_t size = (int32_t)WM_MIN(text.size, INT32_MAX);
    const char *marked = ucnv_detectUnicodeSignature(text.data, size, NULL, &status);
    const char *zero = memchr(text.data, '\0', WM_MIN(text.size, 16));
    if (marked && strncmp(marked, "UTF-16", 6) == 0)
        return marked;
    if (zero)
        return (zero - text.data) % 2 ? "UTF-16LE" : "UTF-16BE";
    const size_t plain = wm_ascii_length(text);
    u_strFromUTF8(NULL, 0, NULL, text.data + plain, (int32_t)WM_MIN(text.size - plain, INT32_MAX), &status);
    return status == U_INVALID_CHAR_FOUND && text.size <= INT32_MAX ? "windows-1252" : NULL;
}

/* Converts a piece at a time, and moves `*to` past what it writes. */
static UErrorCode convert(wm_span text, const char *encoding, char **to, const char *to_end, wm_poller *poller)
{
    enum { PIECE_BYTES = 32 << 10, PIVOT_UNITS = 1024 };
    UErrorCode status = U_ZERO_ERROR;
    UConverter *source = ucnv_open(encoding, &status), *target = ucnv_open("UTF-8", &status);
    UChar pivot[PIVOT_UNITS], *pivot_read = pivot, *pivot_written = pivot;
    for (const char *at = text.data, *end = at + text.size; at < end && U_SUCCESS(status);) {
        const size_t size = WM_MIN((size_t)(end - at), PIECE_BYTES);
        if (wm_poll(poller, size))
            break;
        ucnv_convertEx(target, source, to, to_end, &at, at + size, pivot, &pivot_read, &pivot_written,
                       pivot + PIVOT_UNITS, false, at + size == end, &status);
    }
    ucnv_close(source);
    ucnv_close(target);
    return status;
}

wm_status wm_unicode_to_utf8(wm_span *text, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    const char *encoding = encoding_of(*text);
    if (!encoding)
        return WM_OK;
    if (text->size > INT32_MAX / 3)
        return wm_fail(err, WM_EXCEEDS_LIMIT, NULL, "a file as large as this must be UTF-8, not %s", encoding);
    char *converted;
    WM_TRY_ALLOC(arena, converted, 3 * text->size, err);
    char *end = converted;
    const UErrorCode status = convert(*text, encoding, &end, converted + 3 * text->size, poller);
    if (U_FAILURE(status))
        return wm_fail(err, WM_UNAVAILABLE, NULL, "the text could not be converted from %s: %s", encoding,
                       u_errorName(status));
    *text = (wm_span){converted, (size_t)(end - converted)};
    return wm_poll_status(poller, 0, err);
}

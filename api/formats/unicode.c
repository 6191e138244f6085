#include "api/formats/unicode.h"

#include "compute/core/common.h"

#include <stdint.h>
#include <string.h>

enum { REPLACEMENT = 0xFFFD, SAMPLE_UNITS = 256 };

typedef enum { NOT_UTF16, LITTLE_FIRST, BIG_FIRST } byte_order;

static char *put_utf8(char *to, uint32_t point)
{
    const int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *to++ = (char)(more ? 0xFF80U >> more | point >> 6 * more : point);
    for (int i = more - 1; i >= 0; i--)
        *to++ = (char)(0x80 | (point >> 6 * i & 0x3F));
    return to;
}

/* Without a mark: digits and separators are ASCII, so every other byte is mostly zero. */
static byte_order order_of(wm_span text)
{
    if (wm_span_starts(text, "\xFF\xFE") || wm_span_starts(text, "\xFE\xFF"))
        return text.data[0] == '\xFF' ? LITTLE_FIRST : BIG_FIRST;
    const size_t units = WM_MIN(text.size / 2, SAMPLE_UNITS);
    size_t little = 0, big = 0;
    for (size_t i = 0; i < units; i++) {
        little += text.data[2 * i] && !text.data[2 * i + 1];
        big += !text.data[2 * i] && text.data[2 * i + 1];
    }
    return 2 * little > units ? LITTLE_FIRST : 2 * big > units ? BIG_FIRST : NOT_UTF16;
}

static uint32_t unit_at(wm_span text, size_t index, byte_order order)
{
    const uint8_t *pair = (const uint8_t *)text.data + 2 * index;
    return order == LITTLE_FIRST ? pair[0] | (uint32_t)pair[1] << 8 : pair[1] | (uint32_t)pair[0] << 8;
}

wm_status wm_unicode_to_utf8(wm_span *text, wm_arena *arena, wm_error *err)
{
    const byte_order order = order_of(*text);
    if (order == NOT_UTF16)
        return WM_OK;
    if (text->size % 2)
        return wm_fail(err, WM_MALFORMED, NULL,
                       "the UTF-16 text ends in mid-character, at byte %zu; with curl, send it by --data-binary",
                       text->size);
    const size_t units = text->size / 2;
    size_t room = 0;
    for (size_t i = 0; i < units; i++)
        room += unit_at(*text, i, order) < 0x80 ? 1 : 3;
    char *const start = wm_arena_alloc(arena, room, 1, err), *to = start;
    if (!start)
        return WM_UNAVAILABLE;
    for (size_t i = 0; i < units; i++) {
        uint32_t point = unit_at(*text, i, order);
        if (point >> 10 == 0xD800 >> 10 && i + 1 < units && unit_at(*text, i + 1, order) >> 10 == 0xDC00 >> 10)
            point = 0x10000 + ((point & 0x3FF) << 10 | (unit_at(*text, ++i, order) & 0x3FF));
        to = put_utf8(to, point >= 0xD800 && point <= 0xDFFF ? REPLACEMENT : point);
    }
    *text = (wm_span){start, (size_t)(to - start)};
    return WM_OK;
}

/* It differs from Latin-1 only in these 32. */
static uint32_t from_windows_1252(uint8_t byte)
{
    static const uint_least16_t points[] = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
    return byte < 0xA0 ? points[byte - 0x80] : byte;
}

const char *wm_unicode_label(wm_span text, bool quoted, wm_arena *arena, wm_error *err)
{
    char *const start = wm_arena_alloc(arena, text.size + 1, 3, err), *to = start;
    if (!start)
        return NULL;
    while (text.size > 0) {
        const uint8_t byte = (uint8_t)text.data[0];
        const size_t length = wm_utf8_length(text);
        if (length > 1)
            to = mempcpy(to, text.data, length);
        else
            to = put_utf8(to, length == 0 ? from_windows_1252(byte) : byte < ' ' || byte == 0x7F ? ' ' : byte);
        text = wm_span_from(text, quoted && wm_span_starts(text, "\"\"") ? 2 : WM_MAX(length, 1));
    }
    *to = '\0';
    return start;
}

/* Sizes come from the directory at the archive's end, since NumPy may leave them out of each member's own header. The
 * enums give where each number lies in its header, after PKWARE's APPNOTE. */
#include "api/formats/npz.h"

#include "api/formats/gzip.h"
#include "api/formats/npy.h"
#include "compute/core/common.h"

#include <string.h>
#include <zlib.h>

enum { LOCAL_NAME_SIZE = 26, LOCAL_EXTRA_SIZE = 28, LOCAL_BYTES = 30 };
enum {
    ENTRY_FLAGS = 8,
    ENTRY_METHOD = 10,
    ENTRY_CRC = 16,
    ENTRY_DATA_SIZE = 20,
    ENTRY_NAME_SIZE = 28,
    ENTRY_EXTRA_SIZE = 30,
    ENTRY_COMMENT_SIZE = 32,
    ENTRY_LOCAL_OFFSET = 42,
    ENTRY_BYTES = 46
};
enum { END_DIRECTORY_SIZE = 12, END_DIRECTORY_OFFSET = 16, END_BYTES = 22, LONGEST_COMMENT = 0xFFFF };
enum { ENCRYPTED = 1, STORED = 0, DEFLATED = 8 };

static const char ending[] = ".npy";
enum { ENDING_BYTES = sizeof ending - 1 };

static size_t number_at(const char *header, size_t offset, size_t size)
{
    uint32_t number = 0;
    memcpy(&number, header + offset, size);
    return number;
}

/* Its data is NULL unless all of it is in the file. */
static wm_span part_of(wm_span file, size_t offset, size_t size)
{
    return offset <= file.size && size <= file.size - offset ? (wm_span){file.data + offset, size} : (wm_span){0};
}

/* NULL unless a whole header with that signature is there. */
static const char *header_at(wm_span file, size_t offset, const char *signature, size_t size)
{
    const wm_span header = part_of(file, offset, size);
    return header.data && wm_span_starts(header, signature) ? header.data : NULL;
}

static bool names_npy(wm_span name)
{
    return name.size >= ENDING_BYTES && wm_span_is(wm_span_from(name, name.size - ENDING_BYTES), ending);
}

bool wm_npz_detect(wm_span bytes)
{
    const char *local = header_at(bytes, 0, "PK\3\4", LOCAL_BYTES);
    return local && names_npy(part_of(bytes, LOCAL_BYTES, number_at(local, LOCAL_NAME_SIZE, 2)));
}

static wm_status refuse_damage(const wm_npz *npz, wm_error *err)
{
    /* From that size on, Python puts sizes and offsets in the extensions of ZIP64. */
    if (npz->file.size > INT32_MAX)
        return wm_fail(err, WM_EXCEEDS_LIMIT, npz->field,
                       "is an NPZ file of over 2 GiB; send each array as an NPY file");
    return wm_fail(err, WM_MALFORMED, npz->field, "the NPZ file is cut off or damaged");
}

wm_status wm_npz_open(wm_npz *npz, wm_span file, const char *field, wm_error *err)
{
    *npz = (wm_npz){field, file, .bytes_left = file.size};
    for (size_t back = END_BYTES; back <= WM_MIN(file.size, END_BYTES + LONGEST_COMMENT); back++) {
        const char *end = header_at(file, file.size - back, "PK\5\6", END_BYTES);
        if (end) {
            npz->next_entry = number_at(end, END_DIRECTORY_OFFSET, 4);
            npz->directory_end = npz->next_entry + number_at(end, END_DIRECTORY_SIZE, 4);
            return npz->directory_end > npz->next_entry ? WM_OK : refuse_damage(npz, err);
        }
    }
    return refuse_damage(npz, err);
}

/* Its data is NULL if the entry points to no member. */
static wm_span data_of(const wm_npz *npz, const char *entry)
{
    const size_t offset = number_at(entry, ENTRY_LOCAL_OFFSET, 4);
    const char *local = header_at(npz->file, offset, "PK\3\4", LOCAL_BYTES);
    if (!local)
        return (wm_span){0};
    const size_t header_bytes =
        LOCAL_BYTES + number_at(local, LOCAL_NAME_SIZE, 2) + number_at(local, LOCAL_EXTRA_SIZE, 2);
    return part_of(npz->file, offset + header_bytes, number_at(entry, ENTRY_DATA_SIZE, 4));
}

static uLong crc_of(wm_span bytes, wm_poller *poller)
{
    enum { PIECE_BYTES = 256 << 10 };
    uLong crc = 0;
    for (size_t done = 0; done < bytes.size && !wm_poll(poller, WM_MIN(bytes.size, PIECE_BYTES)); done += PIECE_BYTES)
        crc = crc32(crc, (const Bytef *)bytes.data + done, (uInt)WM_MIN(bytes.size - done, PIECE_BYTES));
    return crc;
}

wm_status wm_npz_next(wm_npz *npz, wm_npz_member *member, size_t *room, wm_poller *poller, wm_arena *arena,
                      wm_error *err)
{
    *member = (wm_npz_member){0};
    if (npz->next_entry == npz->directory_end)
        return WM_OK;
    const char *entry = header_at(npz->file, npz->next_entry, "PK\1\2", ENTRY_BYTES);
    if (!entry)
        return refuse_damage(npz, err);
    const wm_span name = part_of(npz->file, npz->next_entry + ENTRY_BYTES, number_at(entry, ENTRY_NAME_SIZE, 2));
    wm_span data = data_of(npz, entry);
    if (!name.data || !data.data || data.size > npz->bytes_left)
        return refuse_damage(npz, err);
    npz->bytes_left -= data.size;
    npz->next_entry +=
        ENTRY_BYTES + name.size + number_at(entry, ENTRY_EXTRA_SIZE, 2) + number_at(entry, ENTRY_COMMENT_SIZE, 2);

    const size_t method = number_at(entry, ENTRY_METHOD, 2);
    if ((number_at(entry, ENTRY_FLAGS, 2) & ENCRYPTED) || (method != STORED && method != DEFLATED))
        return wm_fail(err, WM_MALFORMED, npz->field,
                       "\"%.*s\" is encrypted, or compressed as NumPy never does; write the file with numpy.savez",
                       WM_QUOTE(name));
    if (method == DEFLATED) {
        const wm_status status = wm_gzip_inflate_bare(&data, room, poller, arena, err);
        WM_TRY(status == WM_MALFORMED ? refuse_damage(npz, err) : status);
    }
    if (crc_of(data, poller) != number_at(entry, ENTRY_CRC, 4))
        return refuse_damage(npz, err);
    if (!names_npy(name) || !wm_npy_detect(data))
        return wm_fail(err, WM_MALFORMED, npz->field, "the NPZ file holds \"%.*s\", which is not an NPY file",
                       WM_QUOTE(name));
    *member = (wm_npz_member){{name.data, name.size - ENDING_BYTES}, data};
    return WM_OK;
}

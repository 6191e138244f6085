#include "api/formats/npy.h"
#include "tests/support/decode.h"

#include <stdio.h>
#include <string.h>

TestSuite(npy, .timeout = 60);

static request file(const char *type, const char *order, const char *shape, const void *data, size_t size)
{
    char *bytes = (char *)zeros(16 + size);
    memcpy(bytes, "\x93NUMPY\x01\x00\x76", 10);
    memset(bytes + 10, ' ', 118);
    bytes[10 + sprintf(bytes + 10, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", type, order, shape)] = ' ';
    memcpy(bytes + 128, data, size);
    return (request){{bytes, 128 + size}};
}

Test(npy, every_type_in_either_byte_order)
{
    static const struct {
        const char *type, *bytes;
        size_t size;
        double value;
    } cases[] = {
        {"f8", "\0\0\0\0\0\0\x04\xC0", 8, -2.5},
        {"f4", "\0\0\x20\xC0", 4, -2.5},
        {"f2", "\0\xC1", 2, -2.5},
        {"f2", "\1\0", 2, 0x1p-24},
        {"f16", "\0\0\0\0\0\0\0\xA0\0\xC0\0\0\0\0\0\0", 16, -2.5},
        {"i1", "\xFE", 1, -2},
        {"i2", "\0\xFF", 2, -256},
        {"i4", "\0\xFF\xFF\xFF", 4, -256},
        {"i8", "\0\0\0\0\1\0\0\0", 8, 0x1p32},
        {"u1", "\xFE", 1, 254},
        {"u2", "\0\xFF", 2, 65280},
        {"u4", "\0\0\0\x80", 4, 0x1p31},
        {"u8", "\0\0\0\0\0\0\0\x80", 8, 0x1p63},
        {"b1", "\1", 1, 1},
    };
    for (size_t c = 0; c < 2 * WM_COUNT(cases); c++) {
        const size_t size = cases[c / 2].size;
        char type[8], bytes[16];
        sprintf(type, "%c%s", c % 2 ? '>' : '<', cases[c / 2].type);
        for (size_t i = 0; i < size; i++)
            bytes[i] = cases[c / 2].bytes[c % 2 ? size - 1 - i : i];
        const sample got = decode(file(type, "False", "(1,)", bytes, size));
        assert_cells(&got.table, 1, 0, &cases[c / 2].value);
    }
}

Test(npy, an_arm_hosts_long_doubles_are_never_read_as_x86s)
{
    /* 1, 0 and -2.5, and then 0.1, as IEEE quadruples. */
    static const uint64_t quadruples[] = {
        0, 0x3FFF000000000000, 0, 0, 0, 0xC000400000000000, 0x999999999999999A, 0x3FFB999999999999};
    assert_refused(file("<f16", "False", "(3,)", quadruples, 48), WM_INVALID_INPUT, "table", "save it as float64");
    assert_refused(file("<f16", "False", "(4,)", quadruples, 64), WM_INVALID_INPUT, "table", "save it as float64");

    static const uint64_t one_and_infinity[] = {0, 0x3FFF000000000000, 0, 0x7FFF000000000000};
    assert_refused(file("<f16", "False", "(2,)", one_and_infinity, 32), WM_INVALID_INPUT, "table", "save it");

    /* A quadruple beyond float64's range, whose low bits are x86's zero. */
    static const uint64_t huge[] = {0, 0x7000000000000000};
    assert_refused(file("<f16", "False", "(1,)", huge, sizeof huge), WM_INVALID_INPUT, "table", "save it");

    /* x86's 0, -2.5, 1 and 3, whose padding holds what was in that memory before: the top of a float64. The first two
     * alone are also two quadruples near 1e-7. */
    static const uint64_t padded[] = {0,
                                      0x3FE8123456780000,
                                      0xA000000000000000,
                                      0x3FE812345678C000,
                                      0x8000000000000000,
                                      0x3FE8123456783FFF,
                                      0xC000000000000000,
                                      0x3FE8123456784000};
    const sample got = decode(file("<f16", "False", "(4,)", padded, sizeof padded));
    assert_cells(&got.table, 4, 0, (const double[]){0, -2.5, 1, 3});
    assert_refused(file("<f16", "False", "(2,)", padded, 32), WM_INVALID_INPUT, "table", "save it as float64");
}

Test(npy, a_file_by_columns_is_transposed)
{
    enum { PLANES = 37, ROWS = 3, COLUMNS = 5 };
    double by_columns[COLUMNS][ROWS][PLANES];
    for (int i = 0; i < PLANES * ROWS * COLUMNS; i++)
        by_columns[i % COLUMNS][i / COLUMNS % ROWS][i / COLUMNS / ROWS] = i;
    const sample got = decode(file("<f8", "True", "(37, 3, 5)", by_columns, sizeof by_columns));
    for (int i = 0; i < PLANES * ROWS * COLUMNS; i++)
        cr_assert_eq(wm_array_get(&got.table.array, (size_t)i), i);
}

Test(npy, what_is_written_has_numpys_own_header)
{
    const wm_npy_header header = wm_npy_header_of(&(wm_array){WM_INT32, 1, {3}});
    const char expected[] = "\x93NUMPY\x01\x00\x76\x00{'descr': '<i4', 'fortran_order': False, 'shape': (3,), }  ";
    cr_assert_arr_eq(header.bytes, expected, sizeof expected - 1);
    cr_assert(header.size == 128 && header.bytes[127] == '\n');
}

Test(npy, broken_files_are_refused)
{
    const double cells[4] = {0};
    assert_refused(file("<f8", "False", "(2, 3)", cells, 32), WM_MALFORMED, "table",
                   "32 bytes of data, but its shape, 2 by 3, needs 48");
    assert_refused(file("<f8", "False", "(4611686018427387905, 4)", cells, 32), WM_MALFORMED, "table", "needs");
    assert_refused(file("<f8", "False", "(-4,)", cells, 32), WM_MALFORMED, "table", "'-4'");
    assert_refused(file("<f8", "False", "(1, 1, 1, 2, 2)", cells, 32), WM_INVALID_INPUT, "table",
                   "more than 4 dimensions");
    assert_refused(file("<c16", "False", "(2,)", cells, 32), WM_INVALID_INPUT, "table", "<c16");
    assert_refused(file("|O", "False", "(4,)", cells, 32), WM_INVALID_INPUT, "table", "|O");

    request cut = file("<f8", "False", "(4,)", cells, 32);
    while (--cut.body.size >= 6)
        assert_refused(cut, WM_MALFORMED, "table", "NPY");
}

#include "tests/mpi/arrays.h"

#include "compute/core/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void *zeros(size_t count, size_t size)
{
    static wm_arena arena;
    void *memory = wm_arena_zeros(&arena, count, size, &(wm_error){0});
    if (!memory)
        abort();
    return memory;
}

grid random_grid(size_t rows, size_t columns, double most)
{
    static unsigned short state[3] = {1, 2, 3};
    const grid g = {rows, columns, zeros(rows * columns, sizeof(double))};
    for (size_t i = 0; i < rows * columns; i++)
        g.cells[i] = most * erand48(state);
    return g;
}

grid random_mask(size_t rows, size_t columns)
{
    const grid g = random_grid(rows, columns, 20);
    for (size_t i = 0; i < rows * columns; i++)
        g.cells[i] = g.cells[i] < 1;
    return g;
}

static void write_cell(FILE *file, double value, const char *type)
{
    const size_t size = (size_t)(type[2] - '0');
    union {
        char bytes[8];
        double real;
        float single;
        int64_t integer;
    } cell = {.real = value};
    if (type[1] != 'f')
        cell.integer = (int64_t)value;
    else if (size == sizeof(float))
        cell.single = (float)value;
    for (size_t i = 0; i < size; i++)
        putc_unlocked(cell.bytes[type[0] == '>' ? size - 1 - i : i], file);
}

const char *save_shaped(const char *name, grid g, const size_t shape[3], const char *type, bool by_columns)
{
    const char *sides = "";
    for (int axis = 0; axis < 3 && shape[axis] > 0; axis++)
        sides = text("%s%zu,", sides, shape[axis]);
    FILE *file = fopen(server_file(name), "we");
    cr_assert_not_null(file);
    fwrite("\x93NUMPY\x01\x00\x76\x00", 1, 10, file);
    fprintf(file, "%-117s\n",
            text("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", type, by_columns ? "True" : "False", sides));
    const size_t first = shape[0], second = WM_MAX(shape[1], 1), third = WM_MAX(shape[2], 1);
    for (size_t i = 0; i < g.rows * g.columns; i++) {
        const size_t transposed = (i % first * second + i / first % second) * third + i / first / second;
        write_cell(file, g.cells[by_columns ? transposed : i], type);
    }
    cr_assert_eq(fclose(file), 0);
    return name;
}

const char *save_as(const char *name, grid g, const char *type, bool by_columns)
{
    return save_shaped(name, g, (size_t[3]){g.rows, g.columns}, type, by_columns);
}

const char *save(const char *name, grid g)
{
    return save_as(name, g, "<f8", false);
}

wm_span load(const char *name)
{
    struct stat about = {0};
    FILE *file = fopen(server_file(name), "re");
    cr_assert(file && fstat(fileno(file), &about) == 0, "there is no %s", name);
    const size_t size = (size_t)about.st_size;
    char *bytes = zeros(size + 1, 1);
    cr_assert(fread(bytes, 1, size, file) == size && fclose(file) == 0);
    return (wm_span){bytes, size};
}

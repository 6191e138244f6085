/* Each arena allocation is a malloc of its own: jobs make few, and sanitizers then see every overrun. */
#include "compute/core/memory.h"

#include "compute/core/common.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, HUGE_FROM_BYTES = 4 << 20 };

struct wm_arena_block {
    struct wm_arena_block *next;
    void *adopted;
};

/* Huge pages cut the cost of first touching a big array several times over. The advice covers whole pages at both ends,
 * because splitting the mapping would stop realloc from growing it without a copy. */
static void prefer_huge_pages(char *data, size_t size)
{
    if (size < HUGE_FROM_BYTES)
        return;
    const size_t before = (uintptr_t)data % PAGE_BYTES;
    madvise(data - before, WM_ROUND_UP(before + size, PAGE_BYTES), MADV_HUGEPAGE);
}

static bool may_take(const wm_meter *meter, size_t bytes)
{
    return !meter || meter->take(meter->owner, bytes);
}

void *wm_arena_alloc(wm_arena *arena, size_t count, size_t size, wm_error *err)
{
    size_t bytes = 0;
    void *memory = NULL;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2 ||
        !may_take(arena->meter, WM_ALIGNMENT + bytes) ||
        posix_memalign(&memory, WM_ALIGNMENT, WM_ALIGNMENT + bytes) != 0) {
        (void)wm_fail_memory(err);
        return NULL;
    }
    prefer_huge_pages(memory, bytes);
    struct wm_arena_block *block = memory;
    *block = (struct wm_arena_block){.next = arena->blocks};
    arena->blocks = block;
    return (char *)memory + WM_ALIGNMENT;
}

void *wm_arena_zeros(wm_arena *arena, size_t count, size_t size, wm_error *err)
{
    void *memory = wm_arena_alloc(arena, count, size, err);
    return memory ? memset(memory, 0, count * size) : NULL;
}

char *wm_arena_text(wm_arena *arena, wm_span text, wm_error *err)
{
    char *copy = wm_arena_alloc(arena, text.size + 1, 1, err);
    if (copy) {
        memcpy(copy, text.data, text.size);
        copy[text.size] = '\0';
    }
    return copy;
}

void *wm_arena_adopt(wm_arena *arena, wm_buffer *buffer, wm_error *err)
{
    if (!wm_buffer_reserve(buffer, 0) || !wm_arena_alloc(arena, 0, 1, err)) {
        wm_buffer_free(buffer);
        (void)wm_fail_memory(err);
        return NULL;
    }
    arena->blocks->adopted = buffer->data;
    *buffer = (wm_buffer){.meter = buffer->meter};
    return arena->blocks->adopted;
}

void wm_arena_free(wm_arena *arena)
{
    while (arena->blocks) {
        struct wm_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block->adopted);
        free(block);
    }
}

char *wm_buffer_reserve(wm_buffer *buffer, size_t size)
{
    buffer->failed |= size > PTRDIFF_MAX / 2 - buffer->size;
    if (buffer->failed)
        return NULL;
    if (!buffer->data || size > buffer->capacity - buffer->size) {
        /* A large block grows by remapping, with no copy, so smaller steps cost little. */
        const size_t step = buffer->capacity < HUGE_FROM_BYTES ? buffer->capacity + 256 : buffer->capacity / 4;
        const size_t capacity = WM_MAX(buffer->size + size, buffer->capacity + step);
        char *data = may_take(buffer->meter, capacity - buffer->capacity) ? realloc(buffer->data, capacity) : NULL;
        buffer->failed = !data;
        if (!data)
            return NULL;
        prefer_huge_pages(data, capacity);
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->size;
}

void wm_buffer_append(wm_buffer *buffer, const void *bytes, size_t size)
{
    char *room = wm_buffer_reserve(buffer, size);
    if (room && size) {
        memcpy(room, bytes, size);
        buffer->size += size;
    }
}

void wm_buffer_text(wm_buffer *buffer, const char *text)
{
    wm_buffer_append(buffer, text, strlen(text));
}

void wm_buffer_free(wm_buffer *buffer)
{
    free(buffer->data);
    *buffer = (wm_buffer){.meter = buffer->meter};
}

/* Each arena allocation is a malloc of its own: jobs make few, and sanitizers then see every overrun. */
#include "compute/core/memory.h"

#include "compute/core/blocks.h"
#include "compute/core/common.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct wm_arena_block {
    struct wm_arena_block *next;
    void (*release)(void *context); /* may be NULL */
    void *context;
};

static bool may_take(const wm_meter *meter, size_t bytes)
{
    return !meter || meter->take(meter->owner, bytes);
}

#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT(bugprone-reserved-identifier): Clang's, which GCC lacks before 14
#endif

/* Room for a header, and then `bytes` on the next boundary. Under AddressSanitizer a small one is exact, so that an
 * overrun shows. That takes posix_memalign, which costs several times as much as malloc. */
static void *allocate(size_t bytes)
{
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
    void *memory = NULL;
    if (bytes < WM_LARGE_BLOCK_BYTES)
        return posix_memalign(&memory, WM_ALIGNMENT, WM_ALIGNMENT + bytes) == 0 ? memory : NULL;
#endif
    return wm_block_grow(NULL, 0, bytes + WM_ALIGNMENT + sizeof(struct wm_arena_block));
}

void *wm_arena_alloc(wm_arena *arena, size_t count, size_t size, wm_error *err)
{
    size_t bytes = 0;
    const bool fits = !__builtin_mul_overflow(count, size, &bytes) && bytes <= PTRDIFF_MAX / 2;
    struct wm_arena_block *block = fits && may_take(arena->meter, WM_ALIGNMENT + bytes) ? allocate(bytes) : NULL;
    if (!block) {
        (void)wm_fail_memory(err);
        return NULL;
    }
    *block = (struct wm_arena_block){.next = arena->blocks};
    arena->blocks = block;
    return (char *)(block + 1) + -(uintptr_t)(block + 1) % WM_ALIGNMENT;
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

wm_status wm_arena_defer(wm_arena *arena, void (*release)(void *context), void *context, wm_error *err)
{
    if (!wm_arena_alloc(arena, 0, 1, err)) {
        release(context);
        return WM_UNAVAILABLE;
    }
    arena->blocks->release = release;
    arena->blocks->context = context;
    return WM_OK;
}

void *wm_arena_adopt(wm_arena *arena, wm_buffer *buffer, wm_error *err)
{
    if (!wm_buffer_reserve(buffer, 0)) {
        wm_buffer_free(buffer);
        (void)wm_fail_memory(err);
        return NULL;
    }
    void *data = buffer->data;
    *buffer = (wm_buffer){.meter = buffer->meter};
    return wm_arena_defer(arena, wm_block_free, data, err) == WM_OK ? data : NULL;
}

void wm_arena_free_since(wm_arena *arena, const wm_arena *earlier)
{
    while (arena->blocks != earlier->blocks) {
        struct wm_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        if (block->release)
            block->release(block->context);
        wm_block_free(block);
    }
}

void wm_arena_free(wm_arena *arena)
{
    wm_arena_free_since(arena, &(wm_arena){0});
}

char *wm_buffer_reserve(wm_buffer *buffer, size_t size)
{
    buffer->failed |= size > PTRDIFF_MAX / 2 - buffer->size;
    if (buffer->failed)
        return NULL;
    if (!buffer->data || size > buffer->capacity - buffer->size) {
        /* A large block grows by remapping, with no copy, so smaller steps cost little. */
        const size_t step = buffer->capacity < WM_LARGE_BLOCK_BYTES ? buffer->capacity + 256 : buffer->capacity / 4;
        const size_t capacity = WM_MAX(buffer->size + size, buffer->capacity + step);
        char *data = may_take(buffer->meter, capacity - buffer->capacity)
                         ? wm_block_grow(buffer->data, buffer->size, capacity)
                         : NULL;
        buffer->failed = !data;
        if (!data)
            return NULL;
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
    wm_block_free(buffer->data);
    *buffer = (wm_buffer){.meter = buffer->meter};
}

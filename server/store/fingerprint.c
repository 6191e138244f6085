/* What a request with an idempotency key asked for, in 128 bits. */
#include "server/store/hash.h"
#include "server/store/store.h"

#include <string.h>

static void hash_bytes(void *state, const void *bytes, size_t size)
{
    XXH3_128bits_update(state, bytes, size);
}

static bool is_preset(const wm_field *field, const wm_value *value)
{
    const wm_value preset = wm_field_preset(field);
    if (value->kind != preset.kind)
        return false;
    switch (value->kind) {
    case WM_INTEGER:
        return value->integer == preset.integer;
    case WM_BOOLEAN:
        return value->boolean == preset.boolean;
    case WM_TEXT:
        return strcmp(value->text, preset.text) == 0;
    default:
        return value->real == preset.real;
    }
}

/* Whether a value was given makes no difference to the job. Those at their defaults are left out, so that a key still
 * finds its job after a release has added a field. The rest are hashed as records of up to ENTRIES each; stored
 * fingerprints depend on that number. */
wm_fingerprint wm_store_fingerprint(const wm_problem *problem, const wm_record *input)
{
    enum { ENTRIES = 32 };
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    hash_bytes(&state, problem->name, strlen(problem->name) + 1);
    struct wm_entry entries[ENTRIES];
    wm_record plain = {0, entries};
    for (size_t i = 0; i < input->count; i++) {
        const struct wm_entry *entry = &input->entries[i];
        const wm_field *field = wm_fields_find(problem->inputs, entry->name); /* NULL for a member of a group */
        if (field && ((field->flags & WM_CAPTION) || is_preset(field, &entry->value)))
            continue;
        if (plain.count == ENTRIES) {
            wm_record_write(&plain, hash_bytes, &state);
            plain.count = 0;
        }
        entries[plain.count] = *entry;
        entries[plain.count++].value.given = false;
    }
    wm_record_write(&plain, hash_bytes, &state);
    const XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (wm_fingerprint){hash.low64, hash.high64};
}

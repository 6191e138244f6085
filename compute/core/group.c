#include "compute/core/group.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

/* The member's own part of `name`, or NULL if that is not the name of a member of the group. */
static const char *member_part(const wm_field *group, const char *name)
{
    const size_t length = strlen(group->name);
    return strncmp(name, group->name, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

const wm_field *wm_group_of(const wm_field *fields, const char *name)
{
    for (; fields->name; fields++)
        if (fields->kind == WM_GROUP && member_part(fields, name))
            return fields;
    return NULL;
}

bool wm_group_is_frames(const char *name)
{
    return member_part(&(wm_field){"frames"}, name) != NULL;
}

wm_status wm_group_check_name(const char *group, wm_span member, wm_error *err)
{
    bool valid = member.size > 0 && member.size <= WM_LONGEST_MEMBER_NAME && !isdigit((unsigned char)member.data[0]);
    for (size_t i = 0; valid && i < member.size; i++)
        valid = isalnum((unsigned char)member.data[i]) || member.data[i] == '_';
    if (valid)
        return WM_OK;
    return wm_fail(
        err, WM_INVALID_INPUT, group,
        "\"%.*s\" cannot name an array; use up to %d ASCII letters, digits and underscores, and no digit first",
        WM_QUOTE(member), WM_LONGEST_MEMBER_NAME);
}

static wm_status whole_name(const wm_field *group, wm_span member, const char **name, wm_arena *arena, wm_error *err)
{
    WM_TRY(wm_group_check_name(group->name, member, err));
    char *text = wm_arena_zeros(arena, strlen(group->name) + member.size + 2, 1, err);
    if (!text)
        return WM_UNAVAILABLE;
    memcpy(stpcpy(stpcpy(text, group->name), "."), member.data, member.size);
    *name = text;
    return WM_OK;
}

static wm_field member_field(const wm_field *group, const char *name)
{
    wm_field field = *group;
    field.name = name;
    field.kind = WM_ARRAY;
    return field;
}

wm_status wm_group_member_field(const wm_field *group, wm_span member, wm_field *field, wm_arena *arena, wm_error *err)
{
    *field = member_field(group, NULL);
    return whole_name(group, member, &field->name, arena, err);
}

wm_status wm_group_add_reading(const wm_field *group, wm_readings *readings, wm_reading member, wm_arena *arena,
                               wm_error *err)
{
    if (!wm_readings_find(readings, group->name))
        WM_TRY(wm_readings_add(readings, (wm_reading){group->name, {WM_GROUP}}, arena, err));
    wm_readings *members = &wm_readings_find(readings, group->name)->members;
    if (wm_readings_find(members, member.name))
        return wm_fail(err, WM_INVALID_INPUT, member.name, "is given twice");
    size_t count = 0;
    wm_reading_node **place = &members->first;
    for (wm_reading_node *node = members->first; node; node = node->next, count++)
        place = strcmp(node->reading.name, member.name) < 0 ? &node->next : place;
    if (count == WM_MAX_MEMBERS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, group->name, "has more than %d arrays, which is the most",
                       WM_MAX_MEMBERS);
    wm_readings later = {*place};
    WM_TRY(wm_readings_add(&later, member, arena, err));
    *place = later.first;
    return WM_OK;
}

wm_status wm_group_check(const wm_field *group, const wm_reading *reading, wm_value *value, wm_arena *arena,
                         wm_error *err)
{
    *value = (wm_value){WM_GROUP};
    for (const wm_reading_node *node = reading->members.first; node; node = node->next) {
        const wm_field field = member_field(group, node->reading.name);
        wm_value array;
        WM_TRY(wm_field_check(&field, &node->reading, &array, arena, err));
        array.given = true;
        array.understood = node->reading.understood;
        WM_TRY(wm_record_add(&value->group, member_part(group, field.name), array, arena, err));
    }
    return WM_OK;
}

wm_status wm_group_to_record(const wm_field *group, const wm_record *members, wm_record *record, wm_arena *arena,
                             wm_error *err)
{
    for (size_t i = 0; i < members->count; i++) {
        const char *name = NULL;
        wm_value value = members->entries[i].value;
        assert(value.kind == WM_ARRAY);
        value.main = false;
        value.hidden = group->flags & WM_HIDDEN;
        WM_TRY(whole_name(group, wm_span_of(members->entries[i].name), &name, arena, err));
        WM_TRY(wm_record_add(record, name, value, arena, err));
    }
    return WM_OK;
}

wm_status wm_group_from_record(const wm_field *group, const wm_record *record, wm_value *value, wm_arena *arena,
                               wm_error *err)
{
    *value = (wm_value){0};
    for (size_t i = 0; i < record->count; i++) {
        const char *member = member_part(group, record->entries[i].name);
        if (!member)
            continue;
        value->kind = WM_GROUP;
        value->given |= record->entries[i].value.given;
        WM_TRY(wm_record_add(&value->group, member, record->entries[i].value, arena, err));
    }
    return WM_OK;
}

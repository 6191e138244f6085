/* Groups: fields that hold any number of arrays, under names that the user chooses. In requests, records and URLs a
 * member is called `group.member`. */
#pragma once

#include "compute/core/field.h"

/* The most that a request may send in one group; and the length of a member's own name. */
enum { WM_MAX_MEMBERS = 256, WM_LONGEST_MEMBER_NAME = 40 };

/* The group in `fields` of which `name` is a member, or NULL. */
const wm_field *wm_group_of(const wm_field *fields, const char *name);

/* Whether this is a member of a result's group `frames`. Its first axis is then of moments, and its picture moves. */
bool wm_group_is_frames(const char *name);

/* Refuses a name that is not a short identifier, since it will appear in URLs and in the names of files. A problem that
 * takes the names of its outputs from its input calls this in `check`. */
wm_status wm_group_check_name(const char *group, wm_span member, wm_error *err);

/* Describes one member: an array, with the group's ranks, bounds and flags, and with its whole name. */
wm_status wm_group_member_field(const wm_field *group, wm_span member, wm_field *field, wm_arena *arena, wm_error *err);

/* Adds a member's reading, which has its whole name, to its group's. Members are kept in order of name, so that their
 * order in a request makes no difference. */
wm_status wm_group_add_reading(const wm_field *group, wm_readings *readings, wm_reading member, wm_arena *arena,
                               wm_error *err);

/* Checks each member of a group's reading, as wm_field_check does an array. */
wm_status wm_group_check(const wm_field *group, const wm_reading *reading, wm_value *value, wm_arena *arena,
                         wm_error *err);

/* A group's members as entries at the end of a record, and back. */
wm_status wm_group_to_record(const wm_field *group, const wm_record *members, wm_record *record, wm_arena *arena,
                             wm_error *err);
wm_status wm_group_from_record(const wm_field *group, const wm_record *record, wm_value *value, wm_arena *arena,
                               wm_error *err);

#include "api/href.h"

#include "api/options.h"
#include "compute/core/group.h"
#include "compute/core/listing.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_HREF = 1000 };

static const char DATA[] = "/v1/data/", JOBS[] = "/v1/jobs/";

bool wm_href_suits(const wm_field *field)
{
    return field->kind == WM_ARRAY || field->kind == WM_TABLE || field->kind == WM_GROUP ||
           (field->flags & (WM_LIST | WM_LONG_TEXT));
}

static bool is_one_word(wm_span text)
{
    for (size_t i = 0; i < text.size && text.size <= LONGEST_HREF; i++)
        if (!isgraph((unsigned char)text.data[i]))
            return false;
    return text.size > 0 && text.size <= LONGEST_HREF;
}

/* What follows `route` in the text; its data is NULL if that is not there. */
static wm_span after(wm_span text, const char *route)
{
    const char *at = memmem(text.data, text.size, route, strlen(route));
    return at ? wm_span_from(text, (size_t)(at - text.data) + strlen(route)) : (wm_span){0};
}

/* A name that is too long must not be cut down to one that exists. */
static void copy_name(char *to, size_t room, wm_span name)
{
    snprintf(to, room, "%.*s", (int)(name.size < room ? name.size : 1), name.size < room ? name.data : "?");
}

bool wm_href_parse(wm_span text, wm_href *href)
{
    if (!wm_span_starts(text, "/") || wm_span_starts(text, "//") || !is_one_word(text))
        return false;
    wm_span data = after(text, DATA), job = after(text, JOBS);
    *href = (wm_href){.is_result = job.data != NULL};
    if (!href->is_result) {
        if (data.data)
            copy_name(href->source, sizeof href->source, data);
        return data.data != NULL;
    }
    copy_name(href->source, sizeof href->source, wm_span_split(&job, '/'));
    const bool names_result = wm_span_is(wm_span_split(&job, '/'), "result");
    copy_name(href->output, sizeof href->output, job);
    return names_result;
}

wm_status wm_href_refuse_url(const wm_field *field, wm_span text, wm_error *err)
{
    if (!is_one_word(text))
        return WM_OK;
    size_t scheme = 0;
    while (scheme < text.size && isalnum((unsigned char)text.data[scheme]))
        scheme++;
    if (!wm_span_starts(wm_span_from(text, scheme), scheme > 0 ? "://" : "//"))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, field->name,
                   "is a URL, and the server fetches nothing; send the file, or give an href of this server's, which "
                   "begins with %s or %s",
                   DATA, JOBS);
}

bool wm_is_digest(const char *text)
{
    return strspn(text, "0123456789abcdef") == WM_DIGEST_DIGITS && !text[WM_DIGEST_DIGITS];
}

static wm_href without_ending(const wm_href *href)
{
    wm_href bare = *href;
    char *dot = strrchr(bare.output, '.');
    for (int format = 0; dot && dot > bare.output && format < WM_FORMATS; format++)
        if (strcmp(dot + 1, wm_formats[format].extension) == 0)
            *dot = '\0';
    return bare;
}

static bool is_member(const char *name, const char *group)
{
    const size_t size = strlen(group);
    return size > 0 && strncmp(name, group, size) == 0 && name[size] == '.';
}

wm_status wm_href_find_output(const wm_href *href, const wm_record *result, const struct wm_entry **found,
                              wm_error *err)
{
    const wm_href bare = without_ending(href);
    wm_listing others = {0}, members = {0};
    *found = NULL;
    for (const struct wm_entry *entry = result->entries; entry < result->entries + result->count; entry++) {
        if ((entry->value.kind != WM_ARRAY && entry->value.kind != WM_TABLE) || entry->value.hidden)
            continue;
        if (*href->output ? strcmp(entry->name, href->output) == 0 : entry->value.main) {
            *found = entry;
            return WM_OK;
        }
        *found = strcmp(entry->name, bare.output) == 0 ? entry : *found;
        wm_listing_add(is_member(entry->name, bare.output) ? &members : &others, "%s", entry->name);
    }
    if (*found)
        return WM_OK;
    if (members.count > 0)
        return wm_fail(err, WM_NOT_FOUND, NULL, "%s of job %s is a group, and an href names one of its arrays: %s",
                       bare.output, href->source, members.text);
    return wm_fail(err, WM_NOT_FOUND, NULL, "the result of job %s has no array or table %s; it has %s", href->source,
                   *href->output ? href->output : "to return", others.count > 0 ? others.text : "none");
}

wm_status wm_href_check_output(const wm_href *href, const wm_problem *problem, wm_error *err)
{
    const wm_href bare = without_ending(href);
    const wm_field *field = wm_fields_find(problem->outputs, bare.output);
    if (!*href->output || wm_group_of(problem->outputs, href->output) ||
        (field && (field->kind == WM_ARRAY || field->kind == WM_TABLE) && !(field->flags & WM_HIDDEN)))
        return WM_OK;
    if (field && field->kind == WM_GROUP)
        return wm_fail(err, WM_NOT_FOUND, NULL,
                       "%s of job %s is a group, and an href names one of its arrays, as %s.NAME", field->name,
                       href->source, field->name);
    return wm_fail(err, WM_NOT_FOUND, NULL, "job %s is of %s, which gives no array or table %s", href->source,
                   problem->name, href->output);
}

wm_href_path wm_href_path_of(const wm_href *href)
{
    wm_href_path path;
    const wm_href bare = without_ending(href);
    snprintf(path.text, sizeof path.text, "%s%s%s%s%s", href->is_result ? JOBS : DATA, href->source,
             href->is_result ? "/result" : "", *bare.output ? "/" : "", bare.output);
    return path;
}

#include "compute/problems/vrp/input/skills.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* These keep a request's check to a fraction of a second. */
enum { MOST_SETS_TIMES_TYPES = 1 << 24, MOST_MATCHES = 1 << 26 };

static const char SEPARATORS[] = ",;/| \t[]{}\"'";

/* One skill of one type of vehicle. */
typedef struct {
    wm_span word;
    int32_t type;
} skill;

typedef struct {
    skill *items; /* in order of their words */
    size_t count;
    size_t matches; /* between a stop's word and one of these, so far */
} fleet_skills;

static const char *skills_of(const wm_sheet *sheet, int column, size_t row)
{
    const char *text = wm_sheet_text(sheet, column, row);
    return wm_text_is_blank(text) ? "" : text;
}

/* False at the end of the text. */
static bool next_word(const char **text, wm_span *word)
{
    word->data = *text + strspn(*text, SEPARATORS);
    word->size = strcspn(word->data, SEPARATORS);
    *text = word->data + word->size;
    return word->size > 0;
}

static int compare_words(wm_span a, wm_span b)
{
    return a.size != b.size ? (a.size > b.size) - (a.size < b.size) : strncasecmp(a.data, b.data, a.size);
}

static int compare_skills(const void *a, const void *b)
{
    return compare_words(((const skill *)a)->word, ((const skill *)b)->word);
}

/* Returns how many there are. `items` may be NULL. */
static size_t list_skills(const wm_sheet *fleet, skill *items)
{
    size_t count = 0;
    for (size_t row = 0; row < fleet->rows; row++) {
        const char *text = skills_of(fleet, WM_FLEET_SKILLS, row);
        for (wm_span word; next_word(&text, &word); count++)
            if (items)
                items[count] = (skill){word, (int32_t)row};
    }
    return count;
}

double wm_vrp_fleet_skills_bytes(const wm_vrp_input *in)
{
    const wm_sheet fleet = wm_sheet_of_fleet(in);
    return (double)(list_skills(&fleet, NULL) * sizeof(skill));
}

static size_t first_with(const fleet_skills *known, wm_span word)
{
    size_t low = 0;
    for (size_t high = known->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (compare_words(known->items[middle].word, word) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Sets `has_all` for each type, and returns the first word that no vehicle has, if any. `reached` is scratch, in which
 * each type counts how many of the first words it has without a gap. */
static wm_span match_words(fleet_skills *known, const char *text, const wm_day *day, size_t *reached, uint8_t *has_all)
{
    wm_span missing = {0};
    size_t words = 0;
    memset(reached, 0, (size_t)day->type_count * sizeof *reached);
    for (wm_span word; known->matches <= MOST_MATCHES && next_word(&text, &word); words++) {
        bool is_in_fleet = false;
        for (size_t i = first_with(known, word); i < known->count && !compare_words(known->items[i].word, word); i++) {
            const int32_t type = known->items[i].type;
            reached[type] += reached[type] == words;
            is_in_fleet |= day->types[type].count > 0;
            known->matches++;
        }
        if (!is_in_fleet && missing.size == 0)
            missing = word;
    }
    for (int type = 0; type < day->type_count; type++)
        has_all[type] = reached[type] == words;
    return missing;
}

static int compare_cells(const void *a, const void *b, void *sheet)
{
    return strcasecmp(wm_sheet_text(sheet, WM_STOP_SKILLS, (size_t)(*(const int32_t *)a)),
                      wm_sheet_text(sheet, WM_STOP_SKILLS, (size_t)(*(const int32_t *)b)));
}

static wm_status refuse_too_many(wm_error *err)
{
    return wm_fail(err, WM_EXCEEDS_LIMIT, "stops",
                   "has too many different lists of skills to compare with each row of the fleet; put alike vehicles "
                   "in one row with a count");
}

wm_status wm_vrp_read_skills(const wm_vrp_input *in, wm_vrp_stop *stops, wm_day *day, wm_arena *arena, wm_error *err)
{
    wm_sheet sheet = wm_sheet_of_stops(in);
    const wm_sheet fleet = wm_sheet_of_fleet(in);
    int32_t *asking; /* the stops that ask for skills, with those that ask alike together */
    size_t count = 0, sets = 1, *reached;
    WM_TRY_ALLOC(arena, asking, sheet.rows, err);
    for (size_t row = 0; row < sheet.rows; row++)
        if (!stops[row].is_depot && *skills_of(&sheet, WM_STOP_SKILLS, row))
            asking[count++] = (int32_t)row;
    qsort_r(asking, count, sizeof *asking, compare_cells, &sheet);
    for (size_t i = 0; i < count; i++)
        sets += i == 0 || compare_cells(&asking[i - 1], &asking[i], &sheet) != 0;
    if (sets * fleet.rows > MOST_SETS_TIMES_TYPES)
        return refuse_too_many(err);

    fleet_skills known = {.count = list_skills(&fleet, NULL)};
    uint8_t *has_skills;
    wm_span *missing;
    WM_TRY_ALLOC(arena, known.items, known.count, err);
    WM_TRY_ALLOC(arena, reached, fleet.rows, err);
    WM_TRY_ALLOC(arena, has_skills, sets * fleet.rows, err);
    WM_TRY_ALLOC(arena, missing, sets, err);
    qsort(known.items, list_skills(&fleet, known.items), sizeof *known.items, compare_skills);
    memset(has_skills, 1, fleet.rows);
    missing[0] = (wm_span){0};
    day->has_skills = has_skills;
    day->missing_skills = missing;
    day->skill_sets = 1;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_cells(&asking[i - 1], &asking[i], &sheet) != 0) {
            missing[day->skill_sets] = match_words(&known, skills_of(&sheet, WM_STOP_SKILLS, (size_t)asking[i]), day,
                                                   reached, has_skills + (size_t)day->skill_sets * fleet.rows);
            day->skill_sets++;
        }
        stops[asking[i]].skills = day->skill_sets - 1;
    }
    return known.matches > MOST_MATCHES ? refuse_too_many(err) : WM_OK;
}

/* Parts for `conduction`: describing one, asking for it, and holding the result to a plain reference. */
#pragma once

#include "tests/support/models.h"

/* A formula of time, as the request has it and as the reference does. */
typedef struct {
    const char *text;
    double (*at)(double time);
} formula;

typedef enum { IS_INSULATED, IS_PERIODIC, IS_FLUX, IS_SOLID, IS_HELD, IS_FLUID } medium_kind;

/* A side or a material. */
typedef struct {
    medium_kind kind;
    double amount;          /* by its kind: flux, source, held or ambient */
    const formula *formula; /* in place of that */
    double conductivity[3], capacity, h;
    const char *name;
} medium;

/* Other members may follow the arguments, as in SOLID(2, .capacity = 1). */
#define SOLID(k, ...) ((medium){IS_SOLID, .conductivity = {k, k, k}, __VA_ARGS__})
#define LAYERED(kx, ky, kz, ...) ((medium){IS_SOLID, .conductivity = {kx, ky, kz}, __VA_ARGS__})
#define HELD(value, ...) ((medium){IS_HELD, value, __VA_ARGS__})
#define FLUID(coefficient, ambient, ...) ((medium){IS_FLUID, ambient, .h = coefficient, __VA_ARGS__})
#define FLUX(inward, ...) ((medium){IS_FLUX, inward, __VA_ARGS__})
#define PERIODIC ((medium){IS_PERIODIC})

enum { LEFT, RIGHT, TOP, BOTTOM, FRONT, BACK, SIDES };

/* Whatever has three places here is in the order x, y, z, unlike the request. */
typedef struct {
    wm_value cells; /* the image if there are materials, and else the conductivity */
    const medium *materials;
    size_t material_count;
    const double *labels; /* of the materials; NULL for 0, 1, 2... */
    wm_value source, capacity;
    double spacing[3];   /* 0 is 1 */
    medium sides[SIDES]; /* one periodic side is enough for its axis */
    const char *effective;

    wm_value times, initial;
    wm_value jumps; /* for the reference: the times, in order, at which a formula jumps between samples */

    double tolerance; /* 0 for the default */
    bool flux;
    bool spares_emulator; /* it would take too long there. A real GPU still solves it */
} part;

#define MATERIALS(...) \
    .materials = (const medium[]){__VA_ARGS__}, .material_count = WM_COUNT(((const medium[]){__VA_ARGS__}))
#define LIST(...) vector((const double[]){__VA_ARGS__}, WM_COUNT(((const double[]){__VA_ARGS__})))

/* A grid's size. In 2-D, z is 0. */
typedef struct {
    size_t x, y, z;
} extent;

extent extent_of(wm_value grid);
size_t cell_count(extent size);
double *cells_of(wm_value grid);

wm_value uniform_grid(extent size, double value);
wm_value random_grid(extent size, double least, double most, uint64_t seed);

/* Random patches a few cells wide, labelled 0, 1, 2... `shares` has those of the cells for all but the last label. */
wm_value patches(extent size, wm_value shares, uint64_t seed);

/* An image with each label replaced by the value at that place. */
wm_value painted(wm_value image, wm_value values);

const struct wm_entry *request_for(const part *p);

/* The exact answer of the equations on the grid. */
typedef struct {
    bool exists;
    bool *solved;
    double *field, *history, *flux;
    double *flows;    /* from each side, and then from each material */
    double range;     /* by which errors are measured */
    double flux_gain; /* the most that an error of 1 in the field can change a flux */
    double ties;      /* the sum of the conductances to held and fluid boundaries */
    double supply;    /* the sum of the sizes of the cells' sources */
} answer;

/* By elimination, so for some thousands of cells if it is steady, and some hundreds in time. It ignores `effective`. */
answer exact_answer(const part *p);

/* For a steady part of any size, whose cells all conduct: sets the source that makes `field` its answer. */
answer impose_answer(part *p, wm_value field);

/* Asserts all that the problem promises of a result. */
void assert_agrees(const wm_record *result, const part *p, const answer *exact, const char *context);

/* Solves the part on each device, and asserts that the results agree with `exact`, or with the exact answer if that is
 * NULL. The CPU's must have the same bits, and the first is returned. */
const wm_record *check_part(const part *p, const answer *exact, const char *context);

/* CHECK_PART(p) does that, and names the line on a failure. */
#define CHECK_PART(p) check_part(&(p), NULL, formatted("line %d", __LINE__))

double flow_from(const wm_record *result, const char *boundary);
int64_t iterations_of(const wm_record *result);

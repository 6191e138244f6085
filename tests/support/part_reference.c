/* The reference for `conduction`, written from its manual. It shares no code with the solver.
 *
 * Values and flows are long doubles. The matrix is eliminated as a band, in float64, and the answer is then refined. */
#include "tests/support/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One of a solid cell's six, which are numbered as the sides are. */
typedef struct {
    double conductance;
    int cell;     /* the solid beyond it, or -1 */
    int boundary; /* or else the side, or SIDES plus the material */
} face;

typedef struct {
    const part *p;
    int rank, cells, size[3], strides[3];
    double steps[3], volume;
    int *material;      /* of each cell; NULL without an image */
    double *amounts;    /* of the sides and then the materials, at the time in hand */
    int *order, *place; /* the cells that have an answer, in the band's order; and each cell's place there, or -1 */
    int count, band;
} model;

static void *new_array(size_t count, size_t size)
{
    return wm_arena_zeros(test_arena(), count + 1, size, &(wm_error){0});
}

static double number_at(const wm_value *value, int cell)
{
    return value->kind == WM_ARRAY ? wm_array_get(&value->array, (size_t)cell) : value->real;
}

static const medium *medium_of(const model *m, int boundary)
{
    return boundary < SIDES ? &m->p->sides[boundary] : &m->p->materials[boundary - SIDES];
}

static bool is_solid(const model *m, int cell)
{
    return !m->material || m->p->materials[m->material[cell]].kind == IS_SOLID;
}

static double conductivity_at(const model *m, int cell, int axis)
{
    return m->material ? m->p->materials[m->material[cell]].conductivity[axis] : number_at(&m->p->cells, cell);
}

static bool conducts(const model *m, int cell)
{
    return conductivity_at(m, cell, 0) + conductivity_at(m, cell, 1) + conductivity_at(m, cell, m->rank - 1) > 0;
}

static double capacity_at(const model *m, int cell)
{
    return m->volume * (m->material ? m->p->materials[m->material[cell]].capacity : number_at(&m->p->capacity, cell));
}

static double source_at(const model *m, int cell)
{
    if (m->material)
        return m->volume * m->amounts[SIDES + m->material[cell]];
    return m->p->source.kind == WM_ARRAY || conducts(m, cell) ? m->volume * number_at(&m->p->source, cell) : 0;
}

static double in_series(double a, double b)
{
    return a > 0 && b > 0 ? 1 / (1 / a + 1 / b) : 0;
}

static face face_of(const model *m, int cell, int side)
{
    const int axis = side / 2, size = m->size[axis], own = cell / m->strides[axis] % size;
    const int next = own + (side % 2 ? 1 : -1), other = cell + ((next + size) % size - own) * m->strides[axis];
    const double area = m->volume / m->steps[axis], reach = area / (m->steps[axis] / 2);
    const double half = reach * conductivity_at(m, cell, axis);
    const bool wraps = m->p->sides[side].kind == IS_PERIODIC || m->p->sides[side ^ 1].kind == IS_PERIODIC;
    const bool is_inside = wraps || (next >= 0 && next < size);
    if (is_inside && is_solid(m, other))
        return (face){other == cell ? 0 : in_series(half, reach * conductivity_at(m, other, axis)), other, -1};
    const int boundary = is_inside ? SIDES + m->material[other] : side;
    const medium *beyond = medium_of(m, boundary);
    return (face){beyond->kind == IS_HELD ? half : in_series(half, area * beyond->h), -1, boundary};
}

static double given_flow(const model *m, int cell, face f)
{
    const bool is_given = f.cell < 0 && medium_of(m, f.boundary)->kind == IS_FLUX && conducts(m, cell);
    return is_given ? m->volume / m->steps[f.boundary / 2] * m->amounts[f.boundary] : 0;
}

static long double flow_in(const model *m, const long double *u, int cell, face f)
{
    return f.conductance * ((f.cell < 0 ? m->amounts[f.boundary] : u[f.cell]) - u[cell]) + given_flow(m, cell, f);
}

static long double balance(const model *m, const long double *u, int cell)
{
    long double net = source_at(m, cell);
    for (int side = 0; side < 2 * m->rank; side++)
        net += flow_in(m, u, cell, face_of(m, cell, side));
    return net;
}

static void set_time(const model *m, double time)
{
    for (int i = 0; i < SIDES + (int)m->p->material_count; i++)
        m->amounts[i] = medium_of(m, i)->formula ? medium_of(m, i)->formula->at(time) : medium_of(m, i)->amount;
}

static model model_of(const part *p)
{
    const extent size = extent_of(p->cells);
    model m = {p,
               size.z ? 3 : 2,
               (int)cell_count(size),
               {(int)size.x, (int)size.y, (int)size.z},
               {1, (int)size.x, (int)(size.x * size.y)},
               .volume = 1};
    for (int axis = 0; axis < m.rank; axis++)
        m.volume *= m.steps[axis] = p->spacing[axis] > 0 ? p->spacing[axis] : 1;
    m.amounts = zeros(SIDES + p->material_count);
    set_time(&m, 0);
    m.material = p->materials ? new_array((size_t)m.cells, sizeof(int)) : NULL;
    for (int cell = 0; m.material && cell < m.cells; cell++)
        while ((p->labels ? p->labels[m.material[cell]] : m.material[cell]) != number_at(&p->cells, cell))
            m.material[cell]++;
    return m;
}

/* Takes each connected piece breadth first, which keeps the band narrow. Returns false if there is no answer. */
static bool order_cells(model *m, bool is_steady)
{
    bool *is_seen = new_array((size_t)m->cells, sizeof(bool));
    m->order = new_array((size_t)m->cells, sizeof(int));
    m->place = memset(new_array((size_t)m->cells, sizeof(int)), -1, (size_t)m->cells * sizeof(int));
    for (int first = 0; first < m->cells; first++) {
        if (is_seen[first] || !is_solid(m, first))
            continue;
        int end = m->count;
        bool is_tied = !is_steady, is_supplied = false;
        is_seen[m->order[end++] = first] = true;
        for (int i = m->count; i < end; i++) {
            is_supplied |= source_at(m, m->order[i]) != 0;
            for (int side = 0; side < 2 * m->rank; side++) {
                const face f = face_of(m, m->order[i], side);
                is_supplied |= given_flow(m, m->order[i], f) != 0;
                is_tied |= f.conductance > 0 && f.cell < 0;
                if (f.conductance > 0 && f.cell >= 0 && !is_seen[f.cell])
                    is_seen[m->order[end++] = f.cell] = true;
            }
            m->band = WM_MAX(m->band, end - i);
        }
        if (is_supplied && !is_tied)
            return false;
        for (; is_tied && m->count < end; m->count++)
            m->place[m->order[m->count]] = m->count;
    }
    return m->count > 0 || !is_steady || m->p->effective;
}

/* Eliminates the matrix plus `shift` times the capacities. Row i is left with its pivot, and then its conductances to
 * the cells after it. Nothing is subtracted, so weak links keep their digits. The caller frees it. */
static double *eliminate(const model *m, double shift)
{
    double *rows = calloc((size_t)(m->count + m->band + 1) * (size_t)m->band + 1, sizeof *rows);
    for (int i = 0; i < m->count; i++) {
        double *row = rows + i * m->band;
        row[0] += shift * capacity_at(m, m->order[i]);
        for (int side = 0; side < 2 * m->rank; side++) {
            const face f = face_of(m, m->order[i], side);
            if (f.conductance > 0 && (f.cell < 0 || m->place[f.cell] > i))
                row[f.cell < 0 ? 0 : m->place[f.cell] - i] += f.conductance;
        }
        const double to_ground = row[0];
        int end = 1;
        for (int j = 1; j < m->band; j++) {
            row[0] += row[j];
            end = row[j] > 0 ? j + 1 : end;
        }
        for (int j = 1; j < end; j++) {
            double *later = row + j * m->band;
            const double share = row[j] / row[0];
            later[0] += share * to_ground;
            for (int k = j + 1; share > 0 && k < end; k++)
                later[k - j] += share * row[k];
        }
    }
    return rows;
}

/* Changes the values by the matrix's answer to their imbalance. With a shift, that is a step of backward Euler. */
static void correct(const model *m, const double *rows, long double *u)
{
    double *x = calloc((size_t)(m->count + m->band) + 1, sizeof *x);
    for (int i = 0; i < m->count; i++) {
        x[i] = (x[i] + (double)balance(m, u, m->order[i])) / rows[i * m->band];
        for (int j = 1; j < m->band; j++)
            x[i + j] += rows[i * m->band + j] * x[i];
    }
    for (int i = m->count - 1; i >= 0; i--) {
        double sum = 0;
        for (int j = 1; j < m->band; j++)
            sum += rows[i * m->band + j] * x[i + j];
        x[i] += sum / rows[i * m->band];
        u[m->order[i]] += x[i];
    }
    free(x);
}

/* Backward Euler in 16, 32... 256 steps, and Richardson's extrapolation of the five answers. That is good to about 1e-8
 * while the formulas turn no more than once. They are read just before each step's end, in case they jump there. */
static void advance(const model *m, long double *u, double from, double to)
{
    enum { FEWEST_STEPS = 16, ROUNDS = 5 };
    long double *tries[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        const int steps = FEWEST_STEPS << round;
        tries[round] = memcpy(new_array((size_t)m->cells, sizeof *u), u, (size_t)m->cells * sizeof *u);
        double *rows = eliminate(m, steps / (to - from));
        for (int step = 1; step <= steps; step++) {
            set_time(m, nextafter(step == steps ? to : from + (to - from) * step / steps, 0));
            correct(m, rows, tries[round]);
        }
        free(rows);
    }
    for (int cell = 0; cell < m->cells; cell++) {
        for (int order = 1; order < ROUNDS; order++)
            for (int round = ROUNDS - 1; round >= order; round--)
                tries[round][cell] += (tries[round][cell] - tries[round - 1][cell]) / ((1 << order) - 1);
        u[cell] = tries[ROUNDS - 1][cell];
    }
}

static bool is_solved(const model *m, int cell)
{
    return !m->place || m->place[cell] >= 0;
}

/* Widens `ends`, which are the least value and the most. */
static void show(const model *m, const long double *u, double *field, double ends[2])
{
    for (int cell = 0; cell < m->cells; cell++) {
        field[cell] = is_solid(m, cell) ? (double)u[cell] : m->amounts[SIDES + m->material[cell]];
        if (is_solved(m, cell) || !is_solid(m, cell)) {
            ends[0] = fmin(ends[0], field[cell]);
            ends[1] = fmax(ends[1], field[cell]);
        }
    }
}

static answer answer_of(const model *m, const long double *u, double ends[2])
{
    const size_t cells = (size_t)m->cells;
    answer a = {true, new_array(cells, sizeof(bool)), zeros(cells), .flows = zeros(SIDES + m->p->material_count),
                .flux = zeros((size_t)m->rank * cells)};
    show(m, u, a.field, ends);
    a.range = fmax(ends[1] - ends[0], 0);
    for (int cell = 0; cell < m->cells; cell++) {
        a.solved[cell] = is_solved(m, cell);
        a.supply += a.solved[cell] ? fabs(source_at(m, cell)) : 0;
        for (int side = 0; a.solved[cell] && side < 2 * m->rank; side++) {
            const face f = face_of(m, cell, side);
            const double flow = (double)flow_in(m, u, cell, f), area = m->volume / m->steps[side / 2];
            if (f.cell < 0) {
                a.flows[f.boundary] += flow;
                a.ties += f.conductance;
            }
            a.flux[(m->rank - 1 - side / 2) * m->cells + cell] += (side % 2 ? -flow : flow) / (2 * area);
            a.flux_gain = fmax(a.flux_gain, 2 * f.conductance / area);
        }
    }
    return a;
}

static answer answer_in_time(const model *m, long double *u)
{
    const part *p = m->p;
    const size_t samples = p->times.array.shape[0], jumps = p->jumps.kind ? p->jumps.array.shape[0] : 0;
    double *history = zeros(samples * (size_t)m->cells), ends[2] = {INFINITY, -INFINITY}, now = 0;
    for (int cell = 0; cell < m->cells; cell++)
        u[cell] = number_at(&p->initial, cell);
    for (size_t sample = 0, jump = 0; sample < samples; sample++) {
        const double time = cells_of(p->times)[sample];
        while (now < time) {
            const double next = jump < jumps && cells_of(p->jumps)[jump] < time ? cells_of(p->jumps)[jump++] : time;
            if (next > now)
                advance(m, u, now, next);
            now = next;
        }
        set_time(m, time);
        show(m, u, history + sample * (size_t)m->cells, ends);
    }
    answer a = answer_of(m, u, ends);
    a.history = history;
    return a;
}

answer exact_answer(const part *p)
{
    enum { REFINEMENTS = 3 };
    model m = model_of(p);
    if (!order_cells(&m, !p->times.kind))
        return (answer){false};
    long double *u = new_array((size_t)m.cells, sizeof *u);
    if (p->times.kind)
        return answer_in_time(&m, u);
    double *rows = eliminate(&m, 0);
    for (int i = 0; i < REFINEMENTS; i++)
        correct(&m, rows, u);
    free(rows);
    return answer_of(&m, u, (double[]){INFINITY, -INFINITY});
}

answer impose_answer(part *p, wm_value field)
{
    const model m = model_of(p);
    const wm_value source = uniform_grid(extent_of(field), 0);
    long double *u = new_array((size_t)m.cells, sizeof *u);
    for (int cell = 0; cell < m.cells; cell++)
        u[cell] = cells_of(field)[cell];
    for (int cell = 0; cell < m.cells; cell++)
        cells_of(source)[cell] = (double)(-balance(&m, u, cell) / m.volume);
    p->source = source;
    return answer_of(&m, u, (double[]){INFINITY, -INFINITY});
}

/* The three one-step methods, in one form. Stage i makes a vector k_i from the rates f at y + Σ at[i][j] k_j:
 *
 *     explicit:    k_i = f, and every weight is multiplied by the step h
 *     Rosenbrock:  (1 / (gamma h) - J) k_i = f + Σ feed[i][j] k_j / h
 *
 * The step, its error and every point within it are weighted sums of the k_i. */
#pragma once

#include "compute/core/common.h"

enum { WM_MOST_STAGES = 8 };

typedef enum {
    WM_DORMAND_PRINCE, /* 1980: explicit, order 5(4). Its last stage is the next step's first */
    WM_RODAS5P,        /* Steinebach, 2023: order 5(4) */
    WM_ROS34PW2,       /* Rang and Angermann, 2005: order 3(2) with any matrix for J, so J may leave out joining */
} wm_method_name;

typedef struct {
    int stages;
    int error_order; /* the estimate shrinks as h to this power */
    double drift; /* a travelling pulse's true error in a step, over its estimate e to the power 1 + 1 / error_order */
    double gamma; /* 0 if it is explicit */
    double at[WM_MOST_STAGES + 1][WM_MOST_STAGES];   /* the row after the last stage is the step */
    double feed[WM_MOST_STAGES + 1][WM_MOST_STAGES]; /* and here it is the error */
    double bend[3][WM_MOST_STAGES];                  /* see wm_method_weight */
} wm_method;

// clang-format off
#define WM_DOPRI_STEP {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}
#define WM_DOPRI_QUARTIC(f) \
    {f(-12715105075.0 / 11282082432, 2 * 35.0 / 384 - 1), 0, f(87487479700.0 / 32700410799, 2 * 500.0 / 1113), \
     f(-10690763975.0 / 1880347072, 2 * 125.0 / 192), f(701980252875.0 / 199316789632, 2 * -2187.0 / 6784), \
     f(-1453857185.0 / 822651844, 2 * 11.0 / 84), f(69997945.0 / 29380423, -1)}
#define WM_WITH_CUBIC(quartic, cubic) ((quartic) + (cubic))
#define WM_NEGATED(quartic, cubic) (-(quartic))
#define WM_RODAS_BASE -7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256, 0.030198172008377946
#define WM_ROS34_BASE 4.184760482319161, -0.285192017355496, 2.2942803602790423

WM_SHARED const wm_method *wm_method_of(wm_method_name name)
{
    static const wm_method methods[] = {
        {7, 5, 1, 0,
         {{0},
          {1.0 / 5},
          {3.0 / 40, 9.0 / 40},
          {44.0 / 45, -56.0 / 15, 32.0 / 9},
          {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
          {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
          WM_DOPRI_STEP,
          WM_DOPRI_STEP},
         {{0}, {0}, {0}, {0}, {0}, {0}, {0},
          {71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40}},
         {{1 - 35.0 / 384, 0, -500.0 / 1113, -125.0 / 192, 2187.0 / 6784, -11.0 / 84},
          WM_DOPRI_QUARTIC(WM_WITH_CUBIC),
          WM_DOPRI_QUARTIC(WM_NEGATED)}},

        {8, 5, 0.15, 0.21193756319429014,
         {{0},
          {3},
          {2.849394379747939, 0.45842242204463923},
          {-6.954028509809101, 2.489845061869568, -10.358996098473584},
          {2.8029986275628964, 0.5072464736228206, -0.3988312541770524, -0.04721187230404641},
          {WM_RODAS_BASE},
          {WM_RODAS_BASE, 1},
          {WM_RODAS_BASE, 1, 1},
          {WM_RODAS_BASE, 1, 1, 1}},
         {{0},
          {-14.155112264123755},
          {-17.97296035885952, -2.859693295451294},
          {147.12150275711716, -1.41221402718213, 71.68940251302358},
          {165.43517024871676, -0.4592823456491126, 42.90938336958603, -5.961986721573306},
          {24.854864614690072, -3.0009227002832186, 47.4931110020768, 5.5814197821558125, -0.6610691825249471},
          {30.91273214028599, -3.1208243349937974, 77.79954646070892, 34.28646028294783, -19.097331116725623,
           -28.087943162872662},
          {37.80277123390563, -3.2571969029072276, 112.26918849496327, 66.9347231244047, -40.06618937091002,
           -54.66780262877968, -9.48861652309627},
          {0, 0, 0, 0, 0, 0, 0, 1}},
         {{25.948786856663858, -2.5579724845846235, 10.433815404888879, -2.3679251022685204, 0.524948541321073,
           1.1241088310450404, 0.4272876194431874, -0.17202221070155493},
          {-9.91568850695171, -0.9689944594115154, 3.0438037242978453, -24.495224566215796, 20.176138334709044,
           15.98066361424651, -6.789040303419874, -6.710236069923372},
          {11.419903575922262, 2.8879645146136994, 72.92137995996029, 80.12511834622643, -52.072871366152654,
           -59.78993625266729, -0.15582684282751913, 4.883087185713722}}},

        /* The paper's tableau, transformed to this form. The interpolant is the quadratic that has order 2 with any J,
         * and in which an infinitely stiff part decays as (1 - theta)². */
        {4, 3, 0.6, 0.435866521508459,
         {{0}, {2}, {1.4192173174557652, -0.2592322116729698}, {WM_ROS34_BASE}, {WM_ROS34_BASE, 1}},
         {{0},
          {-4.588560720558084},
          {-4.184760482319161, 0.285192017355496},
          {-6.36817920012836, -6.795620944466837, 2.8700986043310555},
          {0.2777499476479681, -1.4032398951759995, 1.772630127667551, 0.5}},
         {{-0.5169190319213719, -15.500252332878377, 15.800159730615459, 1.7057196397209688}}},
    };
    return &methods[name];
}
// clang-format on

/* The weight of k_i in the change after the share `theta` of a step. */
WM_SHARED double wm_method_weight(const wm_method *m, int i, double theta)
{
    return theta *
           (m->at[m->stages][i] + (1 - theta) * (m->bend[0][i] + theta * (m->bend[1][i] + theta * m->bend[2][i])));
}

/* The formulas are 26.7.3 to 26.7.5 of Abramowitz and Stegun's Handbook of Mathematical Functions. */
#include "compute/problems/fit/student.h"

#include "compute/formula/interpreter.h"

static const double NORMAL_QUANTILE = 1.959963984540054;
enum { MOST_SUMMED = 300 };

/* The chance that the size of t is under this. For a whole number of degrees it is a finite sum. */
static double chance_within(double t, size_t freedom)
{
    const double n = (double)freedom, cosine_squared = n / (n + t * t), sine = t / sqrt(n + t * t);
    const bool is_odd = freedom % 2;
    double sum = 0, term = is_odd ? sqrt(cosine_squared) : 1;
    for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine_squared * (double)(power + 1) / (double)(power + 2);
    }
    return is_odd ? M_2_PI * (wm_op_value(WM_OP_ATAN, t / sqrt(n), 0, 0) + sine * sum) : sine * sum;
}

double wm_student_quantile(size_t freedom)
{
    if (freedom > MOST_SUMMED) {
        const double z = NORMAL_QUANTILE, square = z * z, n = (double)freedom;
        const double second = ((5 * square + 16) * square + 3) / 96,
                     third = (((3 * square + 19) * square + 17) * square - 15) / 384;
        return z * (1 + ((square + 1) / 4 + (second + third / n) / n) / n);
    }
    double low = NORMAL_QUANTILE, high = 13;
    while (high - low > 1e-12) {
        const double middle = (low + high) / 2;
        *(chance_within(middle, freedom) < 0.95 ? &low : &high) = middle;
    }
    return low;
}

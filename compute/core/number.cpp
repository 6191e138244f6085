extern "C" {
#include "compute/core/number.h"
}

#include <algorithm>
#include <charconv>
#include <cmath>

/* from_chars says only that the number is out of range. Which way follows from where its first digit stands. */
static double beyond_range(const char *begin, const char *end)
{
    const char *exponent = std::find_if(begin, end, [](char c) { return c == 'e' || c == 'E'; });
    const char *first_digit = std::find_if(begin, exponent, [](char c) { return c >= '1' && c <= '9'; });
    double power = 0;
    for (const char *digit = exponent; digit < end; digit++)
        power = *digit >= '0' && *digit <= '9' ? power * 10 + (*digit - '0') : power;
    power = std::find(exponent, end, '-') < end ? -power : power;
    power += static_cast<double>(std::find(begin, exponent, '.') - first_digit);
    return std::copysign(power > 0 ? HUGE_VAL : 0.0, *begin == '-' ? -1.0 : 1.0);
}

const char *wm_number_read(const char *begin, const char *end, double *number)
{
    const std::from_chars_result result = std::from_chars(begin, end, *number);
    if (result.ec == std::errc::result_out_of_range)
        *number = beyond_range(begin, result.ptr);
    return result.ptr;
}

char *wm_integer_write(char *to, int64_t integer)
{
    return std::to_chars(to, to + WM_NUMBER_BYTES, integer).ptr;
}

char *wm_number_write(char *to, double number)
{
    if (number == 0 && std::signbit(number)) /* "-0" would be an integer, and lose its sign, in many readers */
        return std::copy_n("-0.0", 4, to);
    if (std::fabs(number) < 0x1p53 && static_cast<double>(static_cast<int64_t>(number)) == number)
        return wm_integer_write(to, static_cast<int64_t>(number));
    if (std::fabs(number) >= 0x1p53) /* as plain digits it would read as an integer that few languages can hold */
        return std::to_chars(to, to + WM_NUMBER_BYTES, number, std::chars_format::scientific).ptr;
    return std::to_chars(to, to + WM_NUMBER_BYTES, number).ptr;
}

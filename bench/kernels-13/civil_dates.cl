// run: 524288 auto u64[524288]%4000000000 out:i32[524288] i64=3600
// small: 5243 auto u64[5243]%4000000000 out:i32[5243] i64=3600
// Seconds since 1970 to a date and an hour.
kernel void civil_dates(global const long *seconds, global int *dates, long zone)
{
    long t = seconds[get_global_id(0)] + zone, days = t / 86400 + 719468;
    long of_era = days % 146097, year = (of_era - of_era / 1460 + of_era / 36524 - of_era / 146096) / 365;
    int of_year = of_era - (365 * year + year / 4 - year / 100), shifted = (5 * of_year + 2) / 153;
    int day = of_year - (153 * shifted + 2) / 5 + 1, month = shifted < 10 ? shifted + 3 : shifted - 9;
    year += days / 146097 * 400 + (month <= 2) - 1970;
    dates[get_global_id(0)] = ((year * 100 + month) * 100 + day) * 100 + t % 86400 / 3600;
}

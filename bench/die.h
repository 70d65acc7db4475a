/* die.h: how a benchmark gives up. */
#ifndef KRT_BENCH_DIE_H
#define KRT_BENCH_DIE_H

[[gnu::format(printf, 1, 2), noreturn]] void die(const char *format, ...);

#endif

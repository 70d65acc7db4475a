/* trial.h: runs samples in several setups and compares what they wrote. */
#ifndef KRT_TEST_TRIAL_H
#define KRT_TEST_TRIAL_H

#include "common/setup.h"

enum {
    MAX_BATCH = 20
};

typedef enum outcome {
    NOT_RUN,
    AGREED,
    DIFFERED,
    NOT_BUILT,
    FAILED,
    CRASHED
} outcome;

typedef struct verdict {
    outcome outcome;
    const setup *culprit;
    char detail[2048];
} verdict;

/* The samples go into one program. The first setup is the one that the others must match. */
void try_samples(const char *const *texts, size_t count, const setup_list *setups, verdict *verdicts);

#endif

/* scenario.h: a short program that uses the whole API, and stops at its first failure. */
#ifndef KRT_FAULTS_SCENARIO_H
#define KRT_FAULTS_SCENARIO_H

#include <krt/krt.h>

/* Writes its files. Call it once, before any fork. */
void prepare_scenario(void);

/* Releases all that it made. A wrong result ends the process, unless kernels are known to do nothing. */
krt_status play_scenario(bool kernels_run);

/* The same for just one large run. */
krt_status play_first_run(bool kernels_run);

#endif

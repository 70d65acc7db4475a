/* launcher.h: what an MPI launcher or Slurm says about the processes on this machine. */
#ifndef KRT_CORE_LAUNCHER_H
#define KRT_CORE_LAUNCHER_H

/* 0 and 1 without a launcher. */
unsigned local_rank(void);
unsigned node_processes(void);

#endif

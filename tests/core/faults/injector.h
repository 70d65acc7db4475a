/* injector.h: makes the Nth call of one kind fail, counting only those that KRT's own libraries make. */
#ifndef KRT_FAULTS_INJECTOR_H
#define KRT_FAULTS_INJECTOR_H

typedef enum fault_kind {
    FAULT_NONE,
    FAULT_ALLOCATION,
    FAULT_THREAD,
    FAULT_PROCESS,
    FAULT_DISK_WRITE,
    FAULT_DRIVER, /* The fake driver injects these itself. */
} fault_kind;

/* With `is_lasting`, every later call fails too. */
void inject(fault_kind kind, long number, bool is_lasting);

/* Ends the injection, and tells whether any call failed. */
bool stop_injecting(void);

#endif

/*
 * resident.h: keeps clang loaded between compiles. Starting it takes five times as long as compiling a small kernel.
 *
 * With resident.so preloaded, a program runs its main() in a fork: first with its own arguments, and then with those
 * of each packet on RESIDENT_SOCKET, which are words that each end in a NUL. It answers each with waitpid's status.
 */
#ifndef KRT_CPU_RESIDENT_H
#define KRT_CPU_RESIDENT_H

#define RESIDENT_LIBRARY "cpu/resident.so" /* Beside the compiler. */
#define RESIDENT_SOCKET 3
#define RESIDENT_PACKET_BYTES 131072

#endif

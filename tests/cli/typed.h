/* Shared by typed.cl and its test. */
typedef struct span {
    int first;
    float step;
} span;

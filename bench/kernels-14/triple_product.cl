// run: 64x48x48 auto f64[147456] f64[4096] out:f64[147456] i32=64
// small: 64x5x5 auto f64[1600] f64[4096] out:f64[1600] i32=64
// Contracts the last axis of a tensor with a matrix.
kernel void triple_product(global const double *tensor, global const double *matrix, global double *out, int n)
{
    size_t p = get_global_id(0), row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    double sum = 0;
    for (int s = 0; s < n; s++)
        sum += tensor[row * n + s] * matrix[s * n + p];
    out[row * n + p] = sum;
}

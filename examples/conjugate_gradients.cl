/* The band is stored by diagonals: band[(reach + k) * n + row] is the matrix's entry at (row, row + k). */
kernel void multiply(global const double *band, int reach, global const double *x, global double *product)
{
    int row = get_global_id(0), n = get_global_size(0);
    double sum = 0;
    for (int k = -reach; k <= reach; k++)
        if (row + k >= 0 && row + k < n)
            sum += band[(reach + k) * n + row] * x[row + k];
    product[row] = sum;
}

/* Each work-item sums a share of the dot product, and the host adds the shares. */
kernel void dot_shares(global const double *a, global const double *b, int n, global double *shares)
{
    double sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += a[i] * b[i];
    shares[get_global_id(0)] = sum;
}

/* y = a x + b y */
kernel void combine(double a, global const double *x, double b, global double *y)
{
    size_t i = get_global_id(0);
    y[i] = a * x[i] + b * y[i];
}

// run: 262144 auto u8[2097152] u8[32] u8[256]%255 u8[512] out:u8[1048576] i32=8 i32=4
// small: 2620 auto u8[20960] u8[32] u8[256]%255 u8[512] out:u8[10480] i32=8 i32=4
// Reed-Solomon parity, multiplying through tables of logarithms.
kernel void parity_blocks(global const uchar *data, constant uchar *matrix, constant uchar *logs,
                          constant uchar *powers, global uchar *parity, int blocks, int checks)
{
    size_t i = get_global_id(0), n = get_global_size(0);
    for (int c = 0; c < checks; c++) {
        uchar sum = 0;
        for (int b = 0; b < blocks; b++) {
            uchar value = data[b * n + i], factor = matrix[c * blocks + b];
            if (value != 0 && factor != 0)
                sum ^= powers[logs[value] + logs[factor]];
        }
        parity[c * n + i] = sum;
    }
}

// byte_tables: 1 axes, global 1000 1 1, local 0 0 0, offset 0 0 0
// Only bytes differ between the work-items, so each lane is a byte. One table ends before its index could.
constant uchar few[3] = {7, 250, 1};

kernel void byte_tables(PARAMETERS)
{
    size_t i = get_global_id(0);
    uchar byte = bytes[i];
    uchar twice = bytes[bytes[byte]];
    uchar found = twice ^ bytes[(uchar)(byte >> 2)] ^ bytes[(uchar)(twice >> 1)] ^ few[(uchar)(byte >> 7)];
    if (byte < 9)
        found += (bytes + length - 9)[byte];
    out8[i] = found;
}

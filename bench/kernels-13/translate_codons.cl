// run: 1000000 auto u8[3000000]%4 u8[64] out:u8[1000000] i32=1000000
// small: 10000 auto u8[30000]%4 u8[64] out:u8[10000] i32=10000
// Turns each three bases into an amino acid.
kernel void translate_codons(global const uchar *bases, constant uchar *code, global uchar *protein, int count)
{
    int i = get_global_id(0);
    if (i < count)
        protein[i] = code[bases[3 * i] * 16 + bases[3 * i + 1] * 4 + bases[3 * i + 2]];
}

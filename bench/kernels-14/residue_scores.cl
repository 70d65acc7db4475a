// run: 16384 auto u8[1048576]%20 u8[64]%20 i32[400]%9 out:i32[16384] i32=64
// small: 164 auto u8[10496]%20 u8[64]%20 i32[400]%9 out:i32[164] i32=64
// The best stretch without gaps between a query and each sequence.
kernel void residue_scores(global const uchar *sequences, constant uchar *query, constant int *matrix, global int *best,
                           int length)
{
    int id = get_global_id(0), count = get_global_size(0), score = 0, most = 0;
    for (int i = 0; i < length; i++) {
        score = max(score + matrix[query[i] * 20 + sequences[i * count + id]] - 4, 0);
        most = max(most, score);
    }
    best[id] = most;
}

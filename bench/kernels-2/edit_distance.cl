// run: 16384 auto u8[524288]%4 u8[32]%4 out:i32[16384] i32=32
// small: 164 auto u8[5248]%4 u8[32]%4 out:i32[164] i32=32
kernel void edit_distance(global const uchar *reads, constant uchar *pattern, global int *distances, int length)
{
    global const uchar *mine = reads + get_global_id(0) * length;
    int row[65];
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 1; i <= length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= length; j++) {
            int above = row[j];
            row[j] = min(min(above, row[j - 1]) + 1, diagonal + (mine[i - 1] != pattern[j - 1]));
            diagonal = above;
        }
    }
    distances[get_global_id(0)] = row[length];
}

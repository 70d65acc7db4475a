// run: 500000 auto u32[500000] u32[65536]%65536 out:i32[500000] i32=65536
// small: 5000 auto u32[5000] u32[65536]%65536 out:i32[5000] i32=65536
// Entry i of the sorted table is i * 65536 + low[i].
kernel void binary_search(global const uint *keys, global const uint *low, global int *places, int count)
{
    uint key = keys[get_global_id(0)];
    int begin = 0, end = count;
    while (begin < end) {
        int middle = (begin + end) / 2;
        if (((uint)middle << 16 | low[middle]) < key)
            begin = middle + 1;
        else
            end = middle;
    }
    places[get_global_id(0)] = begin;
}

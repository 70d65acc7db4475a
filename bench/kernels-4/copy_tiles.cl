// run: 65536 64 f32[1048576] out:f32[1048576]
// small: 640 64 f32[10240] out:f32[10240]
kernel void copy_tiles(global const float *in, global float *out)
{
    local float tile[1024];
    size_t start = get_group_id(0) * 1024;
    event_t loaded = async_work_group_copy(tile, in + start, 1024, 0);
    wait_group_events(1, &loaded);
    for (int i = get_local_id(0); i < 1024; i += 64)
        out[start + i] = tile[i] - tile[1023 - i];
}

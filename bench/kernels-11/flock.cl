// run: 1536 64 f32[6144] f32[6144] out:f32[6144] i32=1536
// small: 128 64 f32[512] f32[512] out:f32[512] i32=128
// Each bird keeps away from, flies with and heads for those near it.
kernel void flock(global const float4 *places, global const float4 *speeds, global float4 *next, int count)
{
    int id = get_global_id(0), near = 0;
    float4 own = places[id], away = 0, with = 0, towards = 0;
    for (int i = 0; i < count; i++) {
        float4 apart = own - places[i];
        float d = fast_length(apart);
        if (i == id || d > 0.4f)
            continue;
        if (d < 0.15f)
            away += apart / d;
        with += speeds[i];
        towards += places[i];
        near++;
    }
    next[id] = near ? clamp(speeds[id] + away + (with + towards) / near - own, -3.0f, 3.0f) : speeds[id];
}

// run: 640x480 auto f32[1228800] f32[4800] out:i32[307200] i32=16
// small: 64x48 auto f32[12288] f32[48] out:i32[3072] i32=16
// Gives each pixel to the nearest of the nine clusters around it, by colour and by place.
kernel void superpixels(global const float4 *colours, global const float4 *centres, global int *labels, int size)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    int across = width / size, down = get_global_size(1) / size, label = -1;
    float4 own = colours[y * width + x];
    float least = MAXFLOAT;
    for (int j = y / size - 1; j <= y / size + 1; j++)
        for (int i = x / size - 1; i <= x / size + 1; i++) {
            if (i < 0 || j < 0 || i >= across || j >= down)
                continue;
            float4 apart = own - centres[j * across + i];
            float2 away = (float2)(x - (i + 0.5f) * size, y - (j + 0.5f) * size) / size;
            float d = dot(apart, apart) + dot(away, away);
            if (d < least) {
                least = d;
                label = j * across + i;
            }
        }
    labels[y * width + x] = label;
}

// run: 1024x1024 auto f32[1048576] out:f32[1048576] i32=1024 i32=1024 f32=0.2
// small: 104x100 auto f32[10400] out:f32[10400] i32=104 i32=100 f32=0.2
static float flux(float difference, float edge)
{
    return difference / (1.0f + difference * difference / (edge * edge));
}

// A step of Perona and Malik's smoothing, which keeps edges.
kernel void diffuse_edges(global const float *in, global float *out, int width, int height, float edge)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    float here = in[i];
    float north = y > 0 ? in[i - width] : here, south = y < height - 1 ? in[i + width] : here;
    float west = x > 0 ? in[i - 1] : here, east = x < width - 1 ? in[i + 1] : here;
    out[i] = here + 0.25f * (flux(north - here, edge) + flux(south - here, edge) + flux(west - here, edge) +
                             flux(east - here, edge));
}

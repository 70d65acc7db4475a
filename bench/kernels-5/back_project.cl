// run: 256x256 auto f32[69120] f32[360] out:f32[65536] i32=180 i32=384
// small: 26x26 auto f32[69120] f32[360] out:f32[676] i32=180 i32=384
// Tomography: each pixel sums the ray that crosses it at every angle.
kernel void back_project(global const float *sinogram, constant float2 *directions, global float *image, int angles,
                         int detectors)
{
    int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    float sum = 0;
    for (int a = 0; a < angles; a++) {
        float t = ((x - side / 2) * directions[a].x + (y - side / 2) * directions[a].y) * 0.7f + detectors / 2;
        int bin = (int)t;
        if (bin >= 0 && bin < detectors - 1)
            sum += mix(sinogram[a * detectors + bin], sinogram[a * detectors + bin + 1], t - bin);
    }
    image[y * side + x] = sum;
}

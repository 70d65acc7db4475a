// run: 1024x768 32x4 f32[786432] f32[786432] out:f32[786432] f32[786432]
// small: 96x80 32x4 f32[82944] f32[82944] out:f32[82944] f32[82944]
#define NX 1024

// The electric field's step of a finite-difference time-domain solver.
kernel void wave_fields(global const float *hx, global const float *hy, global float *ez, global const float *loss)
{
    int i = get_global_id(0), j = get_global_id(1);
    if (i > 0 && j > 0) {
        float curl = hy[j * NX + i] - hy[j * NX + i - 1] - hx[j * NX + i] + hx[(j - 1) * NX + i];
        ez[j * NX + i] = loss[j * NX + i] * curl;
    }
}

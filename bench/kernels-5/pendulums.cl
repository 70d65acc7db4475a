// run: 8192 auto f64[16384] out:f64[16384] i32=50 f64=0.01
// small: 82 auto f64[164] out:f64[164] i32=50 f64=0.01
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static double2 change(double2 s)
{
    return (double2)(s.y, -9.81 * sin(s.x) - 0.1 * s.y * exp(-s.x * s.x));
}

kernel void pendulums(global const double2 *start, global double2 *end, int steps, double dt)
{
    double2 s = start[get_global_id(0)];
    for (int i = 0; i < steps; i++) {
        double2 a = change(s), b = change(s + dt / 2 * a), c = change(s + dt / 2 * b), d = change(s + dt * c);
        s += dt / 6 * (a + 2 * b + 2 * c + d);
    }
    end[get_global_id(0)] = s;
}

// run: 200000 auto f32[4000000] out:f32[4000000] f32=0.01
// small: 2000 auto f32[40000] out:f32[40000] f32=0.01
typedef struct {
    float position[3], velocity[3], color[4], age, size, history[8];
} spark;

kernel void big_records(global const float *before, global float *after, float dt)
{
    spark s = ((global const spark *)before)[get_global_id(0)];
    for (int axis = 0; axis < 3; axis++)
        s.position[axis] += dt * s.velocity[axis];
    s.age += dt;
    if (s.age > 1)
        s.color[3] = 0;
    ((global spark *)after)[get_global_id(0)] = s;
}

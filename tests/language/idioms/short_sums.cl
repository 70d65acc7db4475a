// short_sums: 1 axes, global 6007 1 1, local 0 0 0, offset 0 0 0
// Arithmetic on bytes that 16 bits can hold: above 32,767, below zero, and with only its low bits wanted.
kernel void short_sums(PARAMETERS)
{
    POSITION;
    int a = bytes[item], b = bytes[item + 1], c = (char)bytes[item + 2], wrapped = 0;
    int large = 200 * a + 57 * b, signed_sum = 100 * c - 70 * b + a;
    for (int k = 0; k < width / 1000; k++)
        wrapped = wrapped * 77 + (bytes[item + k] << 9 | k);
    int picked = large > 40000 ? large / 7 : signed_sum / 9;
    if (signed_sum < width * 100 && a - b > 3000 - width / 2)
        picked = max(large, 33000) >> 3;
    out16[item] = picked ^ wrapped;
    out16[items + item] = min(large, 50000) + abs(signed_sum) + (signed_sum >> 2) + min((uint)c, 90u);
    out8[item] = clamp(signed_sum, 0, 255) + (a * 24 + b == width) + (c > -width * 90);
}

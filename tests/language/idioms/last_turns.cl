// last_turns: 2 axes, global 203 9 1, local 0 0 0, offset 0 0 0
// Values that work-items take out of loops after different numbers of turns, some under a limit that they share.
kernel void last_turns(PARAMETERS)
{
    POSITION;
    uint hash = 0;
    for (int round = 0; round < (bytes[item] & 3); round++) {
        uint state = ints[item] + round, before = 0;
        int turns = round + x, limit = width / 20 + x;
        do {
            before = state;
            state = state * 5 + (state >> 7);
            turns += 3;
        } while (turns < limit && state % 4);
        FOLD(state);
        FOLD(before + turns);
        int left = width / 30;
        uint2 pair = (uint2)(state, x);
        do
            pair = pair.yx * 3 + 1;
        while (!((--left < 0) | (pair.x % 5 == 0)));
        FOLD(left + pair.x - pair.y);
    }
    int count = 0;
    uint column = x * 2654435761u;
    while (count < width / 10 && column % 8) {
        column = column * 3 + (column >> 9);
        count++;
    }
    FOLD(count + column);
    results[item] = hash;
}

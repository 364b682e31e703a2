# Its values are small ints on a 64-bit desktop, and big ones on a board.
def xorshift(state, count):
    for _ in range(count):
        state ^= (state << 13) & 0xFFFFFFFF
        state ^= state >> 17
        state ^= (state << 5) & 0xFFFFFFFF
    return state


print(xorshift(2463534242, 1500000))

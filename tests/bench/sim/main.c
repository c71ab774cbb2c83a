#include "tests/bench/sim/scene.h"

int main(void) {
    bench_fountain();
    bench_battles();
    return 0;
}

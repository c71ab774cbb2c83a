#include "tests/bench/sim/scene.h"

int main(void) {
    bench_battles(bench_fountain());
    return 0;
}

package dev.weir.bench;

/** The length of a run: enough to check that it works, to guide tuning, or to publish results. */
enum RunMode {
  SMOKE,
  QUICK,
  FULL;

  int select(int smoke, int quick, int full) {
    return switch (this) {
      case SMOKE -> smoke;
      case QUICK -> quick;
      case FULL -> full;
    };
  }
}

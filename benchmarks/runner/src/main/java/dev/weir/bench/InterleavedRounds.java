package dev.weir.bench;

import com.google.common.math.Quantiles;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Interleaves the measurements of several variants, so that drift in the machine's speed affects
 * them equally.
 */
final class InterleavedRounds {
  interface Measurement {
    double[] measure() throws Exception;
  }

  private InterleavedRounds() {}

  /** Returns the median of each measured value, indexed by variant and then by value. */
  static double[][] measureMedians(int roundCount, List<Measurement> variants) throws Exception {
    double[][][] samples = new double[variants.size()][roundCount][];
    for (int round = 0; round < roundCount; round++) {
      for (int offset = 0; offset < variants.size(); offset++) {
        int variantIndex = (round + offset) % variants.size();
        samples[variantIndex][round] = variants.get(variantIndex).measure();
      }
    }
    return Arrays.stream(samples).map(InterleavedRounds::computeMedians).toArray(double[][]::new);
  }

  private static double[] computeMedians(double[][] samples) {
    return IntStream.range(0, samples[0].length)
        .mapToDouble(valueIndex ->
            Quantiles.median()
                .compute(
                    Arrays.stream(samples).mapToDouble(sample -> sample[valueIndex]).toArray()))
        .toArray();
  }
}

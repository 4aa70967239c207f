package vectors

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawVector(t *rapid.T, dimensions int) vector {
	components := rapid.SliceOfN(rapid.Float32Range(-100, 100), dimensions, dimensions).Draw(t, "components")
	components[0] = 1
	v, err := normalize(components)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestQuantizationKeepsTheDirection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := drawVector(t, rapid.IntRange(1, 100).Draw(t, "dimensions"))
		restored, err := dequantize(original.quantize())
		if err != nil || restored.dot(original) < 0.999 {
			t.Fatalf("dequantize returned %v, %v", restored, err)
		}
	})
}

func TestEstimateSumsTheQueryOverTheSetBits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dimensions := rapid.IntRange(1, 100).Draw(t, "dimensions")
		query, stored, centroid := drawVector(t, dimensions), drawVector(t, dimensions), drawVector(t, dimensions)
		var expected float32
		for i := range query {
			if stored[i] > centroid[i] {
				expected += query[i]
			}
		}
		// The next record follows a signature in memory.
		signature := slices.Concat(stored.computeSignature(centroid), []byte{0xff})
		if actual := newEstimator(query).estimate(signature); math.Abs(float64(actual-expected)) > 1e-4 {
			t.Fatalf("the estimate is %v, expected %v", actual, expected)
		}
	})
}

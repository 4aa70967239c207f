// Package vectors stores the embeddings of pages, and finds the pages nearest to a query.
//
// A vector is stored with one byte a dimension. Only its signature, one bit a dimension, is kept in memory: a search
// scans the signatures, then reads the few vectors that may be nearest.
package vectors

import (
	"errors"
	"math"
)

// vector has unit length, unless it is a centroid or a difference.
type vector []float32

var errZeroVector = errors.New("the model returned a vector of length zero; it is not an embedding model")

func normalize(values []float32) (vector, error) {
	length := math.Sqrt(vector(values).dot(values))
	if length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
		return nil, errZeroVector
	}
	for i := range values {
		values[i] /= float32(length)
	}
	return values, nil
}

// dot requires vectors of equal dimension.
func (v vector) dot(other vector) (sum float64) {
	for i, value := range v {
		sum += float64(value * other[i])
	}
	return sum
}

func (v vector) subtract(other vector) vector {
	difference := make(vector, len(v))
	for i, value := range v {
		difference[i] = value - other[i]
	}
	return difference
}

// quantize scales the largest component to ±127. The scale need not be stored, since the length is known to be 1.
func (v vector) quantize() []byte {
	var largest float32
	for _, value := range v {
		largest = max(largest, value, -value)
	}
	quantized := make([]byte, len(v))
	for i, value := range v {
		quantized[i] = byte(int8(math.Round(float64(value / largest * math.MaxInt8))))
	}
	return quantized
}

func dequantize(quantized []byte) (vector, error) {
	values := make([]float32, len(quantized))
	for i, value := range quantized {
		values[i] = float32(int8(value))
	}
	return normalize(values)
}

func getSignatureSize(dimensions int) int { return (dimensions + 7) / 8 }

// computeSignature sets a bit for each dimension in which v exceeds centroid. The vectors of most models share a large
// common component, so their own signs would tell little.
func (v vector) computeSignature(centroid vector) []byte {
	signature := make([]byte, getSignatureSize(len(v)))
	for i, value := range v {
		if value > centroid[i] {
			signature[i/8] |= 1 << (i % 8)
		}
	}
	return signature
}

// estimator scores signatures against one query. Entry [i][b] is the sum of the query's components for the bits set
// in b, as byte i of a signature. That ranks better than the Hamming distance, which discards the query's magnitudes.
type estimator [][256]float32

func newEstimator(query vector) estimator {
	table := make(estimator, getSignatureSize(len(query)))
	for i, value := range query {
		sums, bit := &table[i/8], 1<<(i%8)
		for lowerBits := range bit {
			sums[bit|lowerBits] = sums[lowerBits] + value
		}
	}
	return table
}

func (e estimator) estimate(signature []byte) (sum float32) {
	for i, bits := range signature[:len(e)] {
		sum += e[i][bits]
	}
	return sum
}

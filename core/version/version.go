// Package version holds the one version number of both programs.
package version

// Number is the release that this source builds.
const Number = "0.2.0"

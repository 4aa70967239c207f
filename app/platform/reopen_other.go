//go:build !darwin || !cgo

package platform

func takeReopenEvent() bool { return false }

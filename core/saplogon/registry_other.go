//go:build !windows

package saplogon

func listRegisteredFiles() []string { return nil }

//go:build !linux

package checkpoint

// writers cannot tell here whether some process has a file open for writing.
func writers(string) (some, known bool) { return false, false }

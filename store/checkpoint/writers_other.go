//go:build !linux

package checkpoint

// openForWriting says whether some process may have a file open for writing, which this system does not tell.
func openForWriting(string) bool { return true }

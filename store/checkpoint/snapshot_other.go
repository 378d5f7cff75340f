//go:build !darwin

package checkpoint

import "os"

// openSnapshot opens a file so that its content outlasts its name.
func openSnapshot(path, _ string) (*os.File, error) { return openRegular(path) }

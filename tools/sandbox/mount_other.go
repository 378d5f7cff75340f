//go:build !linux

package sandbox

import "errors"

func changeMount(_, _ string) error { return errors.ErrUnsupported }

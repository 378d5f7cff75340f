//go:build !linux

package atomicfile

import (
	"errors"
	"os"
)

func unnamed(string, os.FileMode) (*os.File, func() error, error) {
	return nil, nil, errors.ErrUnsupported
}

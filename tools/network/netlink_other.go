//go:build !linux

package network

import (
	"errors"
	"net/netip"
)

// Only on Linux has the sandbox a network of its own, so none of this is reached.

type socketTable struct{}

func openTable(func(domain, kind, protocol int) (int, error)) (socketTable, error) {
	return socketTable{}, errors.ErrUnsupported
}

func (socketTable) close()                    {}
func (socketTable) list(uint32) []socketEntry { return nil }
func addLocalRoute(Sockets, netip.Addr) error { return errors.ErrUnsupported }
func bindFreely(int) error                    { return errors.ErrUnsupported }

//go:build linux && (amd64 || arm64)

package watch

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

func (e *Event) decodeSocket(call sysCall, args [6]uint64) error {
	if call == sysSocketcall { // i386 has one call for them all, with the arguments in memory
		call = map[uint64]sysCall{2: sysBind, 3: sysConnect, 4: sysListen}[args[0]]
		packed := make([]byte, 12)
		if _, err := caller(e.Thread).read(args[1], packed); err != nil {
			return err
		}
		for i := range 3 {
			args[i] = uint64(binary.NativeEndian.Uint32(packed[4*i:]))
		}
	}
	e.FD = int(int32(args[0]))
	switch call {
	case sysConnect:
		e.Op = Connect
	case sysBind:
		e.Op = Bind
	case sysListen:
		e.Op = Listen
		return e.decodeBoundAddress()
	default:
		return nil
	}
	raw := make([]byte, min(uint32(args[2]), unix.SizeofSockaddrAny))
	if _, err := caller(e.Thread).read(args[1], raw); err != nil {
		return err
	}
	return e.decodeAddress(raw)
}

// decodeAddress reads a struct sockaddr.
func (e *Event) decodeAddress(raw []byte) (err error) {
	if len(raw) < 3 {
		return unix.EINVAL
	}
	switch family := binary.NativeEndian.Uint16(raw); {
	case family == unix.AF_INET && len(raw) >= 8:
		e.Addr = netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:])), binary.BigEndian.Uint16(raw[2:]))
	case family == unix.AF_INET6 && len(raw) >= 24:
		e.Addr = netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:])).Unmap(), binary.BigEndian.Uint16(raw[2:]))
	case family == unix.AF_UNIX && raw[2] == 0:
		e.Path = "@" + strings.TrimRight(string(raw[3:]), "\x00")
	case family == unix.AF_UNIX:
		e.Path, err = caller(e.Thread).resolve(&e.listener.root, unix.AT_FDCWD, unix.ByteSliceToString(raw[2:]), e.Op == Connect)
	default:
		err = unix.EAFNOSUPPORT
	}
	return err
}

func (e *Event) decodeBoundAddress() error {
	fd, err := e.duplicate()
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	address, err := unix.Getsockname(fd)
	switch a := address.(type) {
	case *unix.SockaddrInet4:
		e.Addr = netip.AddrPortFrom(netip.AddrFrom4(a.Addr), uint16(a.Port))
	case *unix.SockaddrInet6:
		e.Addr = netip.AddrPortFrom(netip.AddrFrom16(a.Addr).Unmap(), uint16(a.Port))
	case *unix.SockaddrUnix:
		e.Path = a.Name
	}
	return err
}

// Socket returns a duplicate of the call's socket, which the handler closes.
// The two share O_NONBLOCK, so use it through SyscallConn: Fd and net.FileConn would change that for the command.
func (e *Event) Socket() (*os.File, error) {
	fd, err := e.duplicate()
	if err != nil {
		return nil, fmt.Errorf("cannot reach the command's socket: %w", err)
	}
	return os.NewFile(uintptr(fd), "socket"), nil
}

func (e *Event) duplicate() (int, error) {
	process, err := unix.PidfdOpen(caller(e.Thread).field("status", "Tgid", 10), 0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(process) }()
	return unix.PidfdGetfd(process, e.FD, 0)
}

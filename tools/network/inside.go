package network

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// inside listens and connects in the sandbox's network. Its methods are called with the Network's lock held.
type inside struct {
	sockets          Sockets
	table, userTable socketTable
	nameServers      []net.PacketConn
	ctx              context.Context // ends with close
	cancel           context.CancelFunc
}

func openInside(enter func() (Sockets, error)) (*inside, error) {
	sockets, err := enter()
	if err != nil {
		return nil, err
	}
	in := &inside{sockets: sockets}
	in.ctx, in.cancel = context.WithCancel(context.Background())
	in.table, err = openTable(sockets.Socket)
	if err == nil {
		in.userTable, err = openTable(nil)
	}
	if err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

func (in *inside) close() {
	in.cancel()
	for _, conn := range in.nameServers {
		_ = conn.Close()
	}
	in.table.close()
	in.userTable.close()
	_ = in.sockets.Close()
}

// socket makes a socket for an address and lets prepare bind or connect it.
func (in *inside) socket(at netip.AddrPort, kind int, prepare func(fd int, address unix.Sockaddr) error) (*os.File, error) {
	domain, address := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Addr: at.Addr().As16(), Port: int(at.Port())})
	if at.Addr().Is4() {
		domain, address = unix.AF_INET, &unix.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())}
	}
	fd, err := in.sockets.Socket(domain, kind, 0)
	if err != nil {
		return nil, err
	}
	if err := prepare(fd, address); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), at.String()), nil
}

// bind takes any address at all, by first making it one of the sandbox's own.
func (in *inside) bind(at netip.AddrPort, kind int) (*os.File, error) {
	if !at.Addr().IsLoopback() {
		if err := addLocalRoute(in.sockets, at.Addr()); err != nil {
			return nil, err
		}
	}
	return in.socket(at, kind, func(fd int, address unix.Sockaddr) error {
		err := errors.Join(bindFreely(fd), unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1), unix.Bind(fd, address))
		if err == nil && kind == unix.SOCK_STREAM {
			err = unix.Listen(fd, unix.SOMAXCONN)
		}
		return err
	})
}

func (in *inside) listen(at netip.AddrPort) (net.Listener, error) {
	file, err := in.bind(at, unix.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return net.FileListener(file)
}

func (in *inside) listenUDP(at netip.AddrPort) (net.PacketConn, error) {
	file, err := in.bind(at, unix.SOCK_DGRAM)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return net.FilePacketConn(file)
}

// dial does not wait for a busy server to accept: the first read or write does.
func (in *inside) dial(to netip.AddrPort) (net.Conn, error) {
	file, err := in.socket(to, unix.SOCK_STREAM, func(fd int, address unix.Sockaddr) error {
		if err := unix.SetNonblock(fd, true); err != nil {
			return err
		}
		if err := unix.Connect(fd, address); !errors.Is(err, unix.EINPROGRESS) {
			return err
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return net.FileConn(file)
}

// A socketEntry is a row of the kernel's table of TCP sockets.
type socketEntry struct {
	local netip.AddrPort
	inode uint32
}

// The states of a TCP socket, as the kernel's table takes them.
const (
	anyState    = ^uint32(0)
	listenState = uint32(1) << 10
)

func listening(table socketTable) (servers []netip.AddrPort) {
	for _, entry := range table.list(listenState) {
		servers = append(servers, entry.local)
	}
	return servers
}

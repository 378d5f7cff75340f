package network

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"
)

// A socketTable asks the kernel for the TCP sockets of one network. Reading /proc/net/tcp takes a hundred times as long.
type socketTable struct {
	fd     int
	buffer []byte // nil if the table is not open
}

// openTable takes the function that makes a network's sockets, or nil for stet's own network.
func openTable(socket func(domain, kind, protocol int) (int, error)) (socketTable, error) {
	if socket == nil {
		socket = unix.Socket
	}
	fd, err := socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return socketTable{}, fmt.Errorf("the kernel does not list sockets: %w", err)
	}
	return socketTable{fd, make([]byte, 32<<10)}, nil
}

func (t socketTable) close() {
	if t.buffer != nil {
		_ = unix.Close(t.fd)
	}
}

// list gives the sockets that are in one of the states. The layouts are inet_diag_req_v2 and inet_diag_msg.
func (t socketTable) list(states uint32) (entries []socketEntry) {
	for _, family := range []byte{unix.AF_INET, unix.AF_INET6} {
		request := make([]byte, 56)
		request[0], request[1] = family, unix.IPPROTO_TCP
		binary.NativeEndian.PutUint32(request[4:], states)
		// A kernel without IPv6 answers with an error, which is as good as no sockets.
		_ = exchange(t.fd, unix.SOCK_DIAG_BY_FAMILY, unix.NLM_F_DUMP, request, t.buffer, func(row []byte) {
			address := netip.AddrFrom16([16]byte(row[8:])).Unmap()
			if family == unix.AF_INET {
				address = netip.AddrFrom4([4]byte(row[8:]))
			}
			entries = append(entries, socketEntry{netip.AddrPortFrom(address, binary.BigEndian.Uint16(row[4:])), binary.NativeEndian.Uint32(row[68:])})
		})
	}
	return entries
}

// addLocalRoute has the sandbox deliver to itself what is sent to an address. Giving it the address outright would
// change which kinds of address its programs ask for.
func addLocalRoute(sockets Sockets, address netip.Addr) error {
	fd, err := sockets.Socket(unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	family, source := byte(unix.AF_INET6), loopback6
	if address.Is4() {
		family, source = unix.AF_INET, loopback4
	}
	const loopbackDevice = 1
	request, _ := binary.Append(nil, binary.NativeEndian, unix.RtMsg{
		Family: family, Dst_len: byte(address.BitLen()), Table: unix.RT_TABLE_LOCAL, Protocol: unix.RTPROT_STATIC, Scope: unix.RT_SCOPE_HOST, Type: unix.RTN_LOCAL,
	})
	attribute := func(kind uint16, value []byte) {
		request, _ = binary.Append(request, binary.NativeEndian, unix.RtAttr{Len: uint16(unix.SizeofRtAttr + len(value)), Type: kind})
		request = append(request, value...)
	}
	attribute(unix.RTA_DST, address.AsSlice())
	attribute(unix.RTA_PREFSRC, source.AsSlice())
	attribute(unix.RTA_OIF, binary.NativeEndian.AppendUint32(nil, loopbackDevice))
	err = exchange(fd, unix.RTM_NEWROUTE, unix.NLM_F_CREATE|unix.NLM_F_EXCL|unix.NLM_F_ACK, request, make([]byte, 1024), nil)
	if errors.Is(err, unix.EEXIST) {
		return nil
	}
	return err
}

// bindFreely lets a socket bind an address that only a route makes local.
func bindFreely(fd int) error { return unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_FREEBIND, 1) }

// exchange sends a request to the kernel and passes each row of the answer to take.
func exchange(fd int, kind, flags uint16, body, buffer []byte, take func(row []byte)) error {
	request, _ := binary.Append(nil, binary.NativeEndian, unix.NlMsghdr{Len: uint32(unix.SizeofNlMsghdr + len(body)), Type: kind, Flags: flags | unix.NLM_F_REQUEST})
	if err := unix.Sendto(fd, append(request, body...), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return err
	}
	for {
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return err
		}
		for _, message := range messages {
			if message.Header.Type != unix.NLMSG_DONE && message.Header.Type != unix.NLMSG_ERROR {
				take(message.Data)
			} else if code := int32(binary.NativeEndian.Uint32(message.Data)); code < 0 {
				return syscall.Errno(-code)
			} else {
				return nil
			}
		}
	}
}

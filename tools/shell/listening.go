package shell

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Listening gives the TCP ports on which the command or its children listen. It finds none where there is no /proc.
func (p *Process) Listening() (ports []uint16) {
	for _, pid := range marked(p.mark) {
		sockets := socketsOf(pid)
		if len(sockets) == 0 {
			continue
		}
		for _, name := range []string{"tcp", "tcp6"} {
			table, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", pid, name))
			for line := range strings.Lines(string(table)) {
				const address, state, inode, listens = 1, 3, 9, "0A"
				if fields := strings.Fields(line); len(fields) > inode && fields[state] == listens && sockets[fields[inode]] {
					_, hex, _ := strings.Cut(fields[address], ":")
					port, _ := strconv.ParseUint(hex, 16, 16)
					ports = append(ports, uint16(port))
				}
			}
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// socketsOf gives the inodes of a process's sockets.
func socketsOf(pid int) map[string]bool {
	dir := fmt.Sprintf("/proc/%d/fd/", pid)
	entries, _ := os.ReadDir(dir)
	inodes := map[string]bool{}
	for _, entry := range entries {
		target, _ := os.Readlink(dir + entry.Name())
		if inode, ok := strings.CutPrefix(target, "socket:["); ok {
			inodes[strings.TrimSuffix(inode, "]")] = true
		}
	}
	return inodes
}

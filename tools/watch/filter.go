//go:build linux && (amd64 || arm64)

package watch

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// sysCall names a system call, whatever its number.
type sysCall uint8

const (
	sysOpen sysCall = iota + 1
	sysCreat
	sysOpenat
	sysOpenat2
	sysTruncate
	sysRename
	sysRenameat
	sysRenameat2
	sysUnlink
	sysUnlinkat
	sysRmdir
	sysMkdir
	sysMkdirat
	sysMknod
	sysMknodat
	sysLink
	sysLinkat
	sysSymlink
	sysSymlinkat
	sysChmod
	sysFchmod
	sysFchmodat
	sysFchmodat2
	sysConnect
	sysBind
	sysListen
	sysSocketcall
	sysUringSetup
	sysChangeRoot // chroot, pivot_root or setns
)

// x32 marks the calls of amd64's ABI with short pointers, whose numbers are otherwise the same.
const x32 = 0x40000000

// numbers gives the watched calls of an architecture. The 32-bit ones run on the 64-bit kernels too.
func numbers(arch uint32) map[uint32]sysCall {
	all := map[uint32]sysCall{425: sysUringSetup, 437: sysOpenat2, 452: sysFchmodat2}
	if arch == unix.AUDIT_ARCH_I386 || arch == unix.AUDIT_ARCH_ARM {
		maps.Copy(all, map[uint32]sysCall{5: sysOpen, 8: sysCreat, 9: sysLink, 10: sysUnlink, 14: sysMknod, 15: sysChmod,
			38: sysRename, 39: sysMkdir, 40: sysRmdir, 83: sysSymlink, 92: sysTruncate, 94: sysFchmod, 193: sysTruncate,
			61: sysChangeRoot})
	}
	switch arch {
	case unix.AUDIT_ARCH_X86_64:
		maps.Copy(all, map[uint32]sysCall{2: sysOpen, 42: sysConnect, 49: sysBind, 50: sysListen, 76: sysTruncate,
			82: sysRename, 83: sysMkdir, 84: sysRmdir, 85: sysCreat, 86: sysLink, 87: sysUnlink, 88: sysSymlink, 90: sysChmod,
			91: sysFchmod, 133: sysMknod, 257: sysOpenat, 258: sysMkdirat, 259: sysMknodat, 263: sysUnlinkat, 264: sysRenameat,
			265: sysLinkat, 266: sysSymlinkat, 268: sysFchmodat, 316: sysRenameat2,
			155: sysChangeRoot, 161: sysChangeRoot, 308: sysChangeRoot})
	case unix.AUDIT_ARCH_I386:
		maps.Copy(all, map[uint32]sysCall{102: sysSocketcall, 295: sysOpenat, 296: sysMkdirat, 297: sysMknodat,
			301: sysUnlinkat, 302: sysRenameat, 303: sysLinkat, 304: sysSymlinkat, 306: sysFchmodat, 353: sysRenameat2,
			361: sysBind, 362: sysConnect, 363: sysListen, 217: sysChangeRoot, 346: sysChangeRoot})
	case unix.AUDIT_ARCH_AARCH64:
		maps.Copy(all, map[uint32]sysCall{33: sysMknodat, 34: sysMkdirat, 35: sysUnlinkat, 36: sysSymlinkat, 37: sysLinkat,
			38: sysRenameat, 45: sysTruncate, 52: sysFchmod, 53: sysFchmodat, 56: sysOpenat, 200: sysBind, 201: sysListen,
			203: sysConnect, 276: sysRenameat2, 41: sysChangeRoot, 51: sysChangeRoot, 268: sysChangeRoot})
	case unix.AUDIT_ARCH_ARM:
		maps.Copy(all, map[uint32]sysCall{282: sysBind, 283: sysConnect, 284: sysListen, 322: sysOpenat, 323: sysMkdirat,
			324: sysMknodat, 328: sysUnlinkat, 329: sysRenameat, 330: sysLinkat, 331: sysSymlinkat, 333: sysFchmodat, 382: sysRenameat2,
			218: sysChangeRoot, 375: sysChangeRoot})
	}
	return all
}

func architectures() []uint32 {
	if runtime.GOARCH == "arm64" {
		return []uint32{unix.AUDIT_ARCH_AARCH64, unix.AUDIT_ARCH_ARM}
	}
	return []uint32{unix.AUDIT_ARCH_X86_64, unix.AUDIT_ARCH_I386}
}

var callTables = sync.OnceValue(func() map[uint32]map[uint32]sysCall {
	tables := map[uint32]map[uint32]sysCall{}
	for _, arch := range architectures() {
		tables[arch] = numbers(arch)
	}
	return tables
})

// writing are the flags with which an open may change a file.
const writing = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// notAFile are the flags of an open that reaches no named file's content.
const notAFile = unix.O_DIRECTORY | unix.O_PATH

// Offsets in the kernel's struct seccomp_data.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16
)

// program is the filter in classic BPF.
func program(reads bool) (code []unix.SockFilter) {
	for _, arch := range architectures() {
		block := []unix.SockFilter{load(offsetNumber), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: ^uint32(x32)}}
		calls := callTables()[arch]
		for _, number := range slices.Sorted(maps.Keys(calls)) {
			block = append(block, ifEqual(number, verdict(calls[number], reads))...)
		}
		block = append(block, answer(unix.SECCOMP_RET_ALLOW))
		code = append(append(code, load(offsetArch)), ifEqual(arch, block)...)
	}
	return append(code, answer(unix.SECCOMP_RET_ALLOW))
}

func verdict(call sysCall, reads bool) []unix.SockFilter {
	report, pass := answer(unix.SECCOMP_RET_USER_NOTIF), answer(unix.SECCOMP_RET_ALLOW)
	byFlags := func(arg uint32) []unix.SockFilter {
		flags := load(offsetArgs + 8*arg)
		if reads {
			return []unix.SockFilter{flags, ifAnyBit(notAFile), pass, report}
		}
		return []unix.SockFilter{flags, ifAnyBit(writing), report, pass}
	}
	switch call {
	case sysUringSetup: // a ring's calls pass no filter; programs fall back, as they do in Docker
		return []unix.SockFilter{answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))}
	case sysOpen:
		return byFlags(1)
	case sysOpenat:
		return byFlags(2)
	}
	return []unix.SockFilter{report}
}

// ifAnyBit skips the next instruction unless one of the bits is set.
func ifAnyBit(bits uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: bits, Jf: 1}
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func answer(value uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: value}
}

func ifEqual(value uint32, then []unix.SockFilter) []unix.SockFilter {
	return append([]unix.SockFilter{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(len(then))}}, then...)
}

// installFilter puts the filter on the calling thread alone, and returns its listener.
func installFilter(reads bool) (int, error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("prctl: %w", err)
	}
	code := program(reads)
	// With the second flag, only a fatal signal interrupts a call that has been received.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]})))
	switch errno {
	case 0:
		return int(fd), nil
	case unix.EBUSY:
		return 0, errors.New("another program is watching stet's own calls")
	case unix.EINVAL:
		return 0, errors.New("the kernel is older than 5.19")
	}
	return 0, fmt.Errorf("seccomp: %w", errno)
}

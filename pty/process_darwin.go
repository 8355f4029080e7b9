package pty

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

func statOf(pid int) (stat, error) {
	const stopped, zombie = 4, 5 // SSTOP and SZOMB
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return stat{}, err
	}
	return stat{
		started: info.Proc.P_starttime.Nano() / 1000, parent: int(info.Eproc.Ppid), foreground: int(info.Eproc.Tpgid),
		running: info.Proc.P_stat != zombie, stopped: info.Proc.P_stat == stopped,
	}, nil
}

// AdoptOrphans does nothing: macOS gives every orphan to launchd.
func AdoptOrphans(bool) {}

// childLister reads the table of processes once, since there is no other way to a process's children.
func childLister() func(pid int) []int {
	children := map[int][]int{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		parent := int(all[i].Eproc.Ppid)
		children[parent] = append(children[parent], int(all[i].Proc.P_pid))
	}
	return func(pid int) []int { return children[pid] }
}

func arguments(pid int) ([]string, error) {
	argv, _, err := startBlock(pid)
	return argv, err
}

func environment(pid int) []string {
	_, env, _ := startBlock(pid)
	return env
}

// startBlock reads a block that holds argc, the program's path, padding, the
// arguments, and the environment up to an empty string.
func startBlock(pid int) (argv, env []string, err error) {
	block, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(block) < 4 {
		return nil, nil, fmt.Errorf("the arguments of process %d cannot be read", pid)
	}
	_, rest, _ := bytes.Cut(block[4:], []byte{0})
	all := splitStrings(bytes.TrimLeft(rest, "\x00"))
	argc := min(int(binary.NativeEndian.Uint32(block)), len(all))
	argv, env = all[:argc:argc], all[argc:]
	if end := slices.Index(env, ""); end >= 0 {
		env = env[:end]
	}
	return argv, env, nil
}

// folder makes the call behind proc_pidinfo(PROC_PIDVNODEPATHINFO), which
// otherwise needs cgo.
func folder(pid int) string {
	const callPIDInfo, vnodePathInfo = 2, 9
	var info struct {
		current, root struct {
			_    [152]byte // struct vnode_info
			path [1024]byte
		}
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDInfo, uintptr(pid), vnodePathInfo, 0,
		uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
	if errno != 0 {
		return ""
	}
	return unix.ByteSliceToString(info.current.path[:])
}

func allPIDs() (pids []int, err error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		pids = append(pids, int(all[i].Proc.P_pid))
	}
	return pids, err
}

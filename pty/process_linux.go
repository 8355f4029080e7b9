package pty

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TCGETS, unix.TCSETS

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// stamp returns a process's Started, and whether it has yet to exit.
func stamp(pid int) (started int64, running bool, err error) {
	stat, err := os.ReadFile(procFile(pid, "stat"))
	if err != nil {
		return 0, false, err
	}
	// The fields are counted from the end of the name, which may hold anything.
	const state, startTicks = 0, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTicks {
		return 0, false, fmt.Errorf("process %d has no start time", pid)
	}
	ticks, err := strconv.ParseInt(fields[startTicks], 10, 64)
	return thisBoot() + ticks, fields[state] != "Z", err
}

// thisBoot sets apart the ticks of different boots. The time of the boot would
// not do, since it moves whenever the clock is set.
var thisBoot = sync.OnceValue(func() int64 {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	hash := fnv.New64a()
	hash.Write(id)
	return int64(hash.Sum64() >> 12)
})

func arguments(pid int) (argv, env []string, err error) {
	cmdline, err := os.ReadFile(procFile(pid, "cmdline"))
	environ, _ := os.ReadFile(procFile(pid, "environ"))
	return splitStrings(cmdline), splitStrings(environ), err
}

func folder(pid int) string {
	dir, _ := os.Readlink(procFile(pid, "cwd"))
	return dir
}

func allPIDs() (pids []int, err error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

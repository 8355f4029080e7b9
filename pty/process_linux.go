package pty

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TCGETS, unix.TCSETS

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// The fields of a process's stat, counted from the end of its name, which may hold anything.
const statState, statParent, statStartTicks = 0, 1, 19

func statFields(pid int) ([]string, error) {
	stat, err := os.ReadFile(procFile(pid, "stat"))
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= statStartTicks {
		return nil, fmt.Errorf("process %d has no start time", pid)
	}
	return fields, nil
}

// stamp returns a process's Started, and whether it has yet to exit.
func stamp(pid int) (started int64, running bool, err error) {
	fields, err := statFields(pid)
	if err != nil {
		return 0, false, err
	}
	ticks, err := strconv.ParseInt(fields[statStartTicks], 10, 64)
	return thisBoot() + ticks, fields[statState] != "Z", err
}

// parent is 0 for a process that has ended.
func parent(pid int) (parent int) {
	if fields, err := statFields(pid); err == nil {
		parent, _ = strconv.Atoi(fields[statParent])
	}
	return parent
}

func childLister() func(pid int) []int {
	return func(pid int) (children []int) {
		lists, _ := filepath.Glob(procFile(pid, "task/*/children"))
		for _, list := range lists {
			text, _ := os.ReadFile(list)
			for word := range strings.FieldsSeq(string(text)) {
				child, _ := strconv.Atoi(word)
				children = append(children, child)
			}
		}
		return children
	}
}

// thisBoot sets apart the ticks of different boots. The time of the boot would
// not do, since it moves whenever the clock is set.
var thisBoot = sync.OnceValue(func() int64 {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	hash := fnv.New64a()
	hash.Write(id)
	return int64(hash.Sum64() >> 12)
})

func arguments(pid int) ([]string, error) {
	cmdline, err := os.ReadFile(procFile(pid, "cmdline"))
	return splitStrings(cmdline), err
}

func environment(pid int) []string {
	environ, _ := os.ReadFile(procFile(pid, "environ"))
	return splitStrings(environ)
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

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

// The fields of a process's stat, counted from the end of its name, which may hold anything.
const statState, statParent, statForeground, statStartTicks = 0, 1, 5, 19

func statOf(pid int) (stat, error) {
	text, err := os.ReadFile(procFile(pid, "stat"))
	if err != nil {
		return stat{}, err
	}
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) <= statStartTicks {
		return stat{}, fmt.Errorf("process %d has no start time", pid)
	}
	parent, _ := strconv.Atoi(fields[statParent])
	foreground, _ := strconv.Atoi(fields[statForeground])
	ticks, err := strconv.ParseInt(fields[statStartTicks], 10, 64)
	state := fields[statState]
	return stat{started: thisBoot() + ticks, parent: parent, foreground: foreground, running: state != "Z", stopped: strings.EqualFold(state, "T")}, err
}

// AdoptOrphans says whether what our children leave behind becomes ours, for [Family] to find and [ReapOrphans] to collect.
func AdoptOrphans(adopt bool) {
	var flag uintptr
	if adopt {
		flag = 1
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, flag, 0, 0, 0) // without it they go to init, as on macOS
}

func childLister() func(pid int) []int {
	return func(pid int) (children []int) {
		// A glob would list every thread's folder, and this runs before each key of ours.
		threads, _ := os.ReadDir(procFile(pid, "task"))
		for _, thread := range threads {
			text, _ := os.ReadFile(procFile(pid, "task/"+thread.Name()+"/children"))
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

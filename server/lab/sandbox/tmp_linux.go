package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

var entryOfTmp = regexp.MustCompile(`/tmp/[^/\s:"]+`)

// mountTmp hides the machine's /tmp, where agents put sockets named by pid or uid.
// Of what was there it keeps the entries that the command, its folder or its environment name.
func mountTmp(argv []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	kept := map[string]*os.File{}
	for _, path := range entryOfTmp.FindAllString(strings.Join(append(append(os.Environ(), dir), argv...), " "), -1) {
		if entry, err := os.OpenFile(path, unix.O_PATH, 0); err == nil && path != runtimeDir {
			defer entry.Close()
			kept[path] = entry
		}
	}
	if err := unix.Mount("tmpfs", "/tmp", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=1777"); err != nil {
		return err
	}
	for path, entry := range kept {
		if err := bind(entry, path); err != nil {
			return err
		}
	}
	return os.Mkdir(runtimeDir, 0o700)
}

// bind makes an open file or folder appear at path.
func bind(entry *os.File, path string) error {
	info, err := entry.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.Mkdir(path, 0o700)
	} else {
		err = os.WriteFile(path, nil, 0o600)
	}
	if err != nil {
		return err
	}
	return unix.Mount(filepath.Join("/proc/self/fd", strconv.Itoa(int(entry.Fd()))), path, "", unix.MS_BIND|unix.MS_REC, "")
}

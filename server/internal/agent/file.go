package agent

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSmall bounds a file that is read whole.
const maxSmall = 1 << 20

// openFile opens only a regular file, since a pipe or a device may never end.
func openFile(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, fmt.Errorf("%s is not a regular file", path)
	}
	return file, info, nil
}

func readSmall(path string) ([]byte, error) {
	file, info, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > maxSmall {
		return nil, fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return io.ReadAll(file)
}

// decodeText gives the same bytes whether or not an editor has added a byte order mark.
func decodeText(saved []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	return text
}

// readJSON returns a settings file as plain JSON. It is nil for a file that is missing or broken, which agents pass over.
func readJSON(path string, comments bool) []byte {
	text, _ := readSmall(path)
	if text = decodeText(text); comments {
		text, _ = hujson.Standardize(text)
	}
	if !json.Valid(text) {
		return nil
	}
	return text
}

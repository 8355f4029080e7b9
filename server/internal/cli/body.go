package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wilco/server/internal/config"
	"wilco/server/internal/paths"
)

// loadBody returns a message's text: from the file if one is named, else from the one operand.
func loadBody(file string, text []string) (string, error) {
	switch {
	case file == "-" || file == "" && text[0] == "-":
		return readBody("standard input", os.Stdin, bodyLimit())
	case file == "":
		return readBody("the text", strings.NewReader(text[0]), bodyLimit())
	}
	f, err := os.Open(file)
	if err != nil {
		return "", unreadable(file, err)
	}
	defer f.Close()
	return readBody(file, f, bodyLimit())
}

// bodyLimit reads the server's own settings. A missing or bad file leaves the default.
func bodyLimit() int {
	var file []byte
	if home, err := paths.FindHome(); err == nil {
		file, _ = os.ReadFile(home.Settings())
	}
	settings, _ := config.Parse(file)
	return settings.Limits.BodyBytes
}

// readBody stops reading as soon as the text cannot fit. The exact check is the
// server's, which counts after turning CRLF into LF: that can halve a text.
func readBody(name string, r io.Reader, limit int) (string, error) {
	ceiling := 2 * int64(limit)
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), ceiling+1))
	body := string(text)
	switch {
	case err != nil:
		return "", unreadable(name, err)
	case strings.ContainsRune(body, 0):
		return "", fmt.Errorf("%s is binary, or UTF-16 with no byte order mark. Save it as UTF-8, or send its path instead.", name)
	case int64(len(body)) > ceiling:
		return "", fmt.Errorf("%s is over the limit of %d bytes for a message (limits.body_bytes). Send the path of a file instead.", name, limit)
	case !utf8.ValidString(body):
		return "", fmt.Errorf("%s is not UTF-8 text. Save it as UTF-8, or send its path instead.", name)
	}
	return body, nil
}

func unreadable(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w.", name, causeOf(err))
}

// causeOf drops the system call and the path, for a sentence that names the file itself.
func causeOf(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

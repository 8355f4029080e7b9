package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wilco/server/internal/config"
	"wilco/server/internal/paths"
	"wilco/server/internal/stdio"
)

// A source is where a message's text comes from: an operand, a file, or the first as a note on the second.
type source struct {
	text string
	// file is "-" for standard input.
	file string
}

// parse takes the operands that follow the target.
func (s *source) parse(cmd *cobra.Command, args []string) error {
	if n := len(args); n > 0 && args[n-1] == "-" {
		if s.file != "" {
			return usagef(cmd, "give - or --file, not both")
		}
		s.file, args = "-", args[:n-1]
	}
	switch {
	case len(args) == 0 && s.file != "":
		return nil
	case len(args) > 0 && args[0] == "-":
		return usagef(cmd, "put the text before the -")
	case len(args) == 1:
		s.text = args[0]
	}
	return operands("TEXT")(cmd, args)
}

func (s source) name() string {
	if s.file == "-" {
		return "standard input"
	}
	return s.file
}

func (s source) load() (string, error) {
	text, err := readBody("the text", strings.NewReader(s.text), bodyLimit())
	if err != nil || s.file == "" {
		return text, err
	}
	file := os.Stdin
	if s.file != "-" {
		if file, err = os.Open(s.file); err != nil {
			return "", unreadable(s.file, err)
		}
		defer file.Close()
	}
	input, err := readBody(s.name(), file, bodyLimit())
	switch {
	case err != nil || strings.TrimSpace(text) == "":
		return input, err
	case strings.TrimSpace(input) == "":
		return "", fmt.Errorf("%s is empty, so the note would go alone. Nothing was sent.", s.name())
	}
	return strings.TrimRight(text, "\r\n") + "\n\n" + input, nil
}

// loadWithin gives up on a file that does not end. Even opening a FIFO can last for ever, and nothing interrupts that.
func (s source) loadWithin(timeout time.Duration) (string, error) {
	// A timeout that is meant to cut a wait short must not fail input that is all there.
	const least = 500 * time.Millisecond
	var body string
	done := make(chan error, 1)
	go func() {
		var err error
		body, err = s.load()
		done <- err
	}()
	select {
	case err := <-done:
		return body, err
	case <-time.After(max(timeout, least)):
		return "", fmt.Errorf("%s did not end within the --timeout of %v. Nothing was sent.", cmp.Or(s.name(), "reading the text"), timeout)
	}
}

// leavesInput reports that something waits on standard input, and is no part of the message.
func (s source) leavesInput() bool {
	stdin, _ := os.Stdin.Stat()
	file, _ := os.Stat(s.file)
	return s.file != "-" && !os.SameFile(stdin, file) && stdio.Waiting(os.Stdin)
}

func bodyLimit() int { return loadSettings().Limits.BodyBytes }

// loadSettings reads the server's own settings. A missing or bad file leaves the defaults.
func loadSettings() config.Settings {
	var file []byte
	if home, err := paths.FindHome(); err == nil {
		file, _ = os.ReadFile(home.Settings())
	}
	settings, _ := config.Parse(file)
	return settings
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

package relay

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/nats-io/nkeys"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wilco/server/internal/core"
	"wilco/server/internal/lazy"
	"wilco/server/internal/paths"
)

const (
	format = 1
	// maxFileBytes is far more than the record of 10,000 machines takes.
	maxFileBytes = 4 << 20
)

// Join is all that a machine needs to be on a relay.
type Join struct {
	Format    int      `toml:"format"`
	Machine   string   `toml:"machine"`
	Addresses []string `toml:"addresses"`
	// Key is the machine's secret, and Certificate the relay's.
	Key         string `toml:"key"`
	Certificate string `toml:"certificate,multiline"`
}

// ReadJoin reads a join file, and checks all that can be checked without the relay.
func ReadJoin(path string) (j Join, _ error) {
	err := readTOML(path, &j)
	if _, unread := errors.AsType[*os.PathError](err); unread {
		return Join{}, fmt.Errorf("the join file cannot be read: %w", err)
	}
	if j.Format > format {
		return Join{}, fmt.Errorf("the join file %s is from a later release of Wilco; update this one", path)
	}
	if err == nil {
		err = j.check()
	}
	if err != nil {
		return Join{}, fmt.Errorf("the join file %s is damaged: %w. Copy it again from the relay's folder, and run `wilco machine join`", path, err)
	}
	return j, nil
}

func (j *Join) check() (err error) {
	if j.Format == 0 || j.Machine == "" || len(j.Addresses) == 0 || j.Key == "" || j.Certificate == "" {
		return errors.New("it lacks one of format, machine, addresses, key and certificate")
	}
	if j.Machine, err = core.MachineName(j.Machine); err != nil {
		return errors.New("its machine has a name that none can have")
	}
	for i, address := range j.Addresses {
		if j.Addresses[i], err = cleanAddress(address); err != nil {
			return err
		}
	}
	j.Key = strings.TrimSpace(j.Key)
	if _, err := nkeys.FromSeed([]byte(j.Key)); err != nil {
		return errors.New("its key is cut short or altered")
	}
	if _, err := trust(j.Certificate); err != nil {
		return errors.New("its certificate is cut short or altered")
	}
	return nil
}

// Write saves the join file, closed to other users.
func (j Join) Write(path string) error {
	return writeTOML(path, "The secret key of one machine. Run `wilco machine join` with this file on that machine alone.", j)
}

// lineEnd matches what a terminal or an editor may have made of a line feed. TOML allows only CRLF.
var lineEnd = lazy.Regexp(`\r+\n|\r`)

func readTOML(path string, value any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxFileBytes), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return err
	}
	err = toml.Unmarshal(lineEnd().ReplaceAll(text, []byte("\n")), value)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("line %d is not as Wilco wrote it", line)
	}
	return err
}

func writeTOML(path, comment string, value any) error {
	text, err := toml.Marshal(value)
	if err != nil {
		return err
	}
	return paths.WritePrivate(path, append([]byte("# "+comment+"\n"), text...))
}
